//! How a token's place enters the model.

use candle_core::{Device, Tensor};

use crate::Result;
use crate::ops::padding::FORBIDDEN;

/// T5's classes of distance: one each for the nearest, and then ever wider up to `reach`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Buckets {
    pub count: usize,
    pub reach: usize,
}

impl Buckets {
    pub(super) fn is_valid(self) -> bool {
        self.count >= 4 && self.reach > self.count / 2
    }

    /// An encoder gives half of the classes to the keys after the query.
    fn of(self, query: usize, key: usize, causal: bool) -> usize {
        let count = if causal { self.count } else { self.count / 2 };
        let (exact, distance) = (count / 2, query.abs_diff(key));
        let side = if key > query { count } else { 0 };
        if distance < exact {
            return side + distance;
        }
        // In the precisions of `transformers`, since some distances fall exactly between classes.
        let share =
            (distance as f32 / exact as f32).ln() / (self.reach as f64 / exact as f64).ln() as f32;
        side + (exact + (share * (count - exact) as f32) as usize).min(count - 1)
    }
}

/// What a stack adds to its self-attention scores: T5's learnt biases, and a decoder's mask.
pub(super) struct ScoreBias {
    /// A row for each class of distance and a column for each head.
    pub learnt: Option<(Buckets, Tensor)>,
    pub heads: usize,
    pub causal: bool,
}

impl ScoreBias {
    /// An element for each score of whole sequences, or nothing if all would be zero.
    pub(super) fn of_sequences(
        &self,
        lengths: &[usize],
        device: &Device,
    ) -> Result<Option<Tensor>> {
        if self.learnt.is_none() && !self.causal {
            return Ok(None);
        }
        let mut table = Tensor::new(&[FORBIDDEN, 0.0], device)?;
        if let Some((_, learnt)) = &self.learnt {
            table = Tensor::cat(&[&table, &learnt.flatten_all()?], 0)?;
        }
        let mut places = Vec::new();
        for &length in lengths {
            // The first head's place in the table, and the step to the next head's.
            let place = |score: usize| match (score / length, score % length, &self.learnt) {
                (query, key, _) if self.causal && key > query => (0, 0),
                (query, key, Some((buckets, _))) => {
                    (2 + buckets.of(query, key, self.causal) * self.heads, 1)
                }
                _ => (1, 0),
            };
            let firsts: Vec<(usize, usize)> = (0..length * length).map(place).collect();
            for head in 0..self.heads {
                places.extend(
                    firsts
                        .iter()
                        .map(|(first, step)| (first + head * step) as u32),
                );
            }
        }
        Ok(Some(table.index_select(&Tensor::new(places, device)?, 0)?))
    }

    /// For a decoder that writes up to `length` tokens.
    pub(super) fn of_steps(&self, length: usize) -> Result<StepBias> {
        let mut last = Vec::new();
        if let Some((buckets, learnt)) = &self.learnt {
            let rows = learnt.to_vec2::<f32>()?;
            last.extend(
                (0..length).flat_map(|key| &rows[buckets.of(length - 1, key, self.causal)]),
            );
        }
        Ok(StepBias {
            last,
            heads: self.heads,
        })
    }
}

/// The learnt biases of one query at a time.
pub(super) struct StepBias {
    /// Those of the last query there can be. An earlier query's are the last part of them.
    last: Vec<f32>,
    heads: usize,
}

impl StepBias {
    /// By key and head, for the last of `length` tokens; none if nothing is learnt.
    pub(super) fn of(&self, length: usize) -> Option<&[f32]> {
        Some(&self.last[self.last.len().checked_sub(length * self.heads)?..])
    }
}

/// Marian's table of positions: sines in the first half of each row, cosines in the second.
pub(super) fn sinusoids(positions: usize, width: usize, device: &Device) -> Result<Tensor> {
    let half = width.div_ceil(2);
    let value = |at: usize| {
        let (position, column) = (at / width, at % width);
        let angle = position as f64 / 10_000f64.powf((2 * (column % half)) as f64 / width as f64);
        (if column < half {
            angle.sin()
        } else {
            angle.cos()
        }) as f32
    };
    Ok(Tensor::from_vec(
        (0..positions * width).map(value).collect(),
        (positions, width),
        device,
    )?)
}
