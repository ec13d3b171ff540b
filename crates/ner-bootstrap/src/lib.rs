//! From papers to training data. The [`paper`] module reads a PDF or a text file as sentences.

pub mod paper;
