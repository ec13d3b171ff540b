//! Examples that are too small to be a step each.

use rand::seq::SliceRandom;

use crate::params::named_rng;
use crate::{Pass, Result, Tensor};

/// Examples dealt into batches at random, since a data set is often sorted by kind.
pub struct Batches<'a, T> {
    examples: Vec<&'a T>,
    size: usize,
}

impl<'a, T> Batches<'a, T> {
    /// Batches of `size` examples, or of one if that is 0.
    pub fn new(examples: &'a [T], size: usize, seed: u64) -> Self {
        let mut examples: Vec<&T> = examples.iter().collect();
        examples.shuffle(&mut named_rng(seed, "batches"));
        Self {
            examples,
            size: size.max(1),
        }
    }

    /// The number of batches.
    pub fn count(&self) -> usize {
        self.examples.len().div_ceil(self.size)
    }

    /// One batch; empty past the last.
    pub fn get(&self, index: usize) -> &[&'a T] {
        self.examples
            .chunks(self.size)
            .nth(index)
            .unwrap_or_default()
    }
}

/// The mean over `examples` of a `loss` that is a batch's mean, without dropout; 0 if there are none.
pub fn mean_loss<T>(
    examples: &[T],
    size: usize,
    loss: impl Fn(&[T], &mut Pass) -> Result<Tensor>,
) -> Result<f64> {
    let mut total = 0.0;
    for batch in examples.chunks(size.max(1)) {
        total += f64::from(loss(batch, &mut Pass::inference())?.to_scalar::<f32>()?)
            * batch.len() as f64;
    }
    Ok(total / examples.len().max(1) as f64)
}
