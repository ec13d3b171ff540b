//! One module for each command, with its `Args` and its `run`.

pub mod augment;
pub mod convert;
pub mod describe;
pub mod extract;
pub mod parse;
pub mod score;
pub mod train;
pub mod train_extractor;
pub mod train_writer;
