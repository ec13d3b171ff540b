//! The optimiser's passes over parameters, in place.

use rayon::prelude::*;

use crate::isa::vectorized;
use crate::{Isa, TASK_LEN, math};

/// The constants of one AdamW step. Moments are one slice: all the means, then all the squares.
#[derive(Clone, Copy, Debug)]
pub struct AdamStep {
    /// Multiplies the gradient, to clip it.
    pub gradient_scale: f32,
    /// The learning rate.
    pub rate: f32,
    /// The decoupled weight decay.
    pub decay: f32,
    /// The number of this step, from 1.
    pub step: usize,
}

impl AdamStep {
    /// How slowly the mean and the mean square of the gradient change.
    pub const BETAS: [f32; 2] = [0.9, 0.999];
    /// Added to the root mean square.
    pub const EPSILON: f32 = 1e-8;

    /// What makes up for each moment's start at zero.
    pub fn corrections(&self) -> [f32; 2] {
        Self::BETAS.map(|beta| (1.0 - beta.powf(self.step as f32)).recip())
    }

    /// Moves the moments towards `gradient`, and the weights along them.
    pub fn update(&self, isa: Isa, weights: &mut [f32], moments: &mut [f32], gradient: &[f32]) {
        assert_eq!([2 * weights.len(), moments.len()], [2 * gradient.len(); 2]);
        let (means, squares) = moments.split_at_mut(gradient.len());
        let ([first, second], scale) = (Self::BETAS, self.gradient_scale);
        let [mean_correction, square_correction] = self.corrections();
        let (kept, rate) = (1.0 - self.rate * self.decay, self.rate * mean_correction);
        let tasks = (
            weights.par_chunks_mut(TASK_LEN),
            means.par_chunks_mut(TASK_LEN),
            squares.par_chunks_mut(TASK_LEN),
            gradient.par_chunks(TASK_LEN),
        );
        tasks
            .into_par_iter()
            .for_each(|(weights, means, squares, gradient)| {
                vectorized!(isa, {
                    let moments = means.iter_mut().zip(squares);
                    for ((weight, (mean, square)), gradient) in
                        weights.iter_mut().zip(moments).zip(gradient)
                    {
                        let gradient = gradient * scale;
                        let new_mean = flush(first * *mean + (1.0 - first) * gradient);
                        let new_square =
                            flush(second * *square + (1.0 - second) * gradient * gradient);
                        let size = (new_square * square_correction).sqrt() + Self::EPSILON;
                        (*weight, *mean, *square) = (
                            *weight * kept - rate * new_mean / size,
                            new_mean,
                            new_square,
                        );
                    }
                })
            });
    }
}

/// The moments of a rare word's embedding would otherwise decay into slow subnormal numbers.
#[inline(always)]
fn flush(value: f32) -> f32 {
    if value.abs() < 1e-30 { 0.0 } else { value }
}

/// Moves `average` the share `weight` of the way to `values`.
pub fn blend(isa: Isa, average: &mut [f32], values: &[f32], weight: f32) {
    assert_eq!(average.len(), values.len());
    (
        average.par_chunks_mut(TASK_LEN),
        values.par_chunks(TASK_LEN),
    )
        .into_par_iter()
        .for_each(|(average, values)| {
            vectorized!(isa, {
                for (average, value) in average.iter_mut().zip(values) {
                    *average += weight * (value - *average);
                }
            })
        });
}

/// The squared Euclidean norm.
pub fn sum_of_squares(isa: Isa, values: &[f32]) -> f64 {
    let square = |values| f64::from(vectorized!(isa, math::dot(values, values)));
    values
        .par_chunks(TASK_LEN)
        .map(square)
        .collect::<Vec<_>>()
        .iter()
        .sum()
}
