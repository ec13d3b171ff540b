//! Precision, recall and F1 from counts.

use crate::counts::additive;

/// How many items were right, out of those predicted and those in the gold data.
///
/// Its scores are from 0 to 1, and 0 where nothing was counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    /// Items that are both predicted and gold.
    pub correct: usize,
    /// Predicted items.
    pub predicted: usize,
    /// Gold items: the support.
    pub gold: usize,
}

impl Counts {
    /// The share of predicted items that are correct.
    pub fn precision(&self) -> f64 {
        self.correct as f64 / self.predicted.max(1) as f64
    }

    /// The share of gold items that were predicted.
    pub fn recall(&self) -> f64 {
        self.correct as f64 / self.gold.max(1) as f64
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        2.0 * self.correct as f64 / (self.predicted + self.gold).max(1) as f64
    }
}

additive!(Counts {
    correct,
    predicted,
    gold
});
