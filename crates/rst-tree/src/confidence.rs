//! How sure a parser is of a node.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A probability, in thousandths so that trees compare equal. `Display` gives a whole percentage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "f64", try_from = "f64")]
pub struct Confidence(u16);

impl TryFrom<f64> for Confidence {
    type Error = &'static str;

    fn try_from(probability: f64) -> Result<Self, Self::Error> {
        let rounded = Self((probability * 1e3).round() as u16);
        (0.0..=1.0)
            .contains(&probability)
            .then_some(rounded)
            .ok_or("a confidence must be from 0 to 1")
    }
}

impl From<Confidence> for f64 {
    fn from(confidence: Confidence) -> Self {
        Self::from(confidence.0) / 1e3
    }
}

impl fmt::Display for Confidence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}%", (self.0 + 5) / 10)
    }
}
