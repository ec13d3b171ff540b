//! The settings of a training run.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The settings of a training run. On one kind of CPU they fix its result, to the bit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// Passes over the examples.
    pub epochs: usize,
    /// The peak learning rate of a pretrained model's weights, or of its adapters.
    pub pretrained_rate: f32,
    /// Whether that rate is a share of each tensor's root mean square, as in Adafactor. It suits a
    /// whole T5, whose tensors differ tenfold in size, when it has far to move.
    #[serde(default)]
    pub relative: bool,
    /// The peak learning rate of all other weights.
    pub rate: f32,
    /// The share of the steps in which the rate rises from zero. After them it falls back to zero.
    pub warm_up: f32,
    /// AdamW's weight decay.
    pub weight_decay: f32,
    /// The largest norm of the whole gradient.
    pub clip: f32,
    /// The share of a running average of the weights that each step keeps. The average is what is
    /// scored and returned; with 0 there is none.
    pub averaging: f32,
    /// Fixes the order of the examples, dropout and other noise.
    pub seed: u64,
}

impl Default for Schedule {
    /// The usual settings for fine-tuning a whole encoder.
    fn default() -> Self {
        Self {
            epochs: 20,
            pretrained_rate: 1e-5,
            relative: false,
            rate: 2e-4,
            warm_up: 0.05,
            weight_decay: 0.01,
            clip: 1.0,
            averaging: 0.0,
            seed: 1,
        }
    }
}

impl Schedule {
    /// Names the first setting that is out of its range.
    pub fn check(&self) -> Result<()> {
        let rules = [
            (self.epochs > 0, "training needs at least one epoch"),
            (
                [self.pretrained_rate, self.rate, self.weight_decay]
                    .iter()
                    .all(|value| (0.0..=1.0).contains(value)),
                "learning rates and weight decay must be from 0 to 1",
            ),
            (
                [self.warm_up, self.averaging]
                    .iter()
                    .all(|share| (0.0..1.0).contains(share)),
                "warm-up and averaging must be at least 0 and below 1",
            ),
            (
                self.clip > 0.0 && self.clip.is_finite(),
                "the clipping norm must be a positive number",
            ),
        ];
        rules
            .iter()
            .find(|(holds, _)| !holds)
            .map_or(Ok(()), |&(_, rule)| Err(Error::Unsupported(rule.into())))
    }

    /// The share of the peak rate at `step`, from 0, of `steps`.
    pub(super) fn rate_factor(&self, step: usize, steps: usize) -> f32 {
        let warm_steps = (self.warm_up * steps as f32).floor();
        let rising = (step + 1) as f32 / (warm_steps + 1.0);
        let falling = steps.saturating_sub(step) as f32 / (steps as f32 - warm_steps);
        rising.min(falling)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_rises_to_its_peak_and_falls_in_a_line() {
        let schedule = Schedule {
            warm_up: 0.2,
            ..Schedule::default()
        };
        let factors: Vec<f32> = (0..5).map(|step| schedule.rate_factor(step, 5)).collect();
        assert_eq!(factors, [0.5, 1.0, 0.75, 0.5, 0.25]);
    }
}
