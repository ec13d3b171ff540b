//! Scores for RST trees and their segmentation.

mod alignment;
mod pairing;
mod parseval;
mod scorer;
mod segmentation;

pub use pairing::Pairing;
pub use parseval::{Parseval, Scheme};
pub use scorer::{Scorer, TreeCounts};
pub use segmentation::Segmentation;
