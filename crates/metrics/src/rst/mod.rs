//! Scores for RST trees and their segmentation.

mod alignment;
mod parseval;
mod segmentation;

pub use parseval::{Parseval, Scheme};
pub use segmentation::Segmentation;
