//! What the experiments share: their options, a grid of runs that resumes, and its reports.

pub mod grid;
pub mod options;
pub mod plot;
pub mod silver;
pub mod table;
