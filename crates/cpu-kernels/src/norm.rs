//! Dropout, residual connection and layer normalisation in one pass.

use rayon::prelude::*;

use crate::isa::vectorized;
use crate::{Dropout, Isa, Matrix, math};

const TASK_ROWS: usize = 32;

/// What a row is divided by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NormKind {
    /// Its deviation, once its mean is taken off. There is a gain and a bias.
    Layer,
    /// Its root mean square. There is only a gain.
    Rms,
}

/// `norm(dropout(input) + residual)`, row by row.
#[derive(Clone, Copy, Debug)]
pub struct AddNorm<'a> {
    /// The norm.
    pub kind: NormKind,
    /// Rows as wide as the gain.
    pub input: &'a [f32],
    /// As large as `input`, or empty.
    pub residual: &'a [f32],
    /// The gain, then any bias.
    pub affine: &'a [f32],
    /// Added to the variance.
    pub epsilon: f32,
    /// Applied to `input` alone.
    pub dropout: Dropout,
}

/// The gradient of each of [`AddNorm`]'s slices.
#[derive(Debug)]
pub struct AddNormGradients {
    /// Of [`AddNorm::input`].
    pub input: Vec<f32>,
    /// Of [`AddNorm::residual`].
    pub residual: Vec<f32>,
    /// Of [`AddNorm::affine`].
    pub affine: Vec<f32>,
}

impl AddNorm<'_> {
    /// The normalised rows.
    pub fn forward(&self, isa: Isa) -> Vec<f32> {
        let width = self.width();
        let (gain, bias) = self.affine.split_at(width);
        let mut output = vec![0.0; self.input.len()];
        output
            .par_chunks_mut(TASK_ROWS * width)
            .enumerate()
            .for_each(|(task, rows)| {
                vectorized!(isa, {
                    for (index, row) in rows.chunks_exact_mut(width).enumerate() {
                        self.standardize((task * TASK_ROWS + index) * width, row);
                        for (value, gain) in row.iter_mut().zip(gain) {
                            *value *= gain;
                        }
                        math::add_scaled(row, 1.0, bias);
                    }
                })
            });
        output
    }

    /// The gradients, given that of the output.
    pub fn backward(&self, isa: Isa, gradient: &[f32]) -> AddNormGradients {
        let width = self.width();
        assert_eq!(gradient.len(), self.input.len());
        let mut residual = vec![0.0; self.input.len()];
        let tasks = residual.par_chunks_mut(TASK_ROWS * width).enumerate();
        let affine_by_task: Vec<Vec<f32>> = tasks
            .map(|(task, rows)| {
                vectorized!(
                    isa,
                    self.backward_rows(task * TASK_ROWS * width, gradient, rows)
                )
            })
            .collect();
        AddNormGradients {
            input: self.dropout.apply(isa, &residual),
            residual,
            affine: Matrix::new(
                &affine_by_task.concat(),
                affine_by_task.len(),
                self.affine.len(),
            )
            .sum_rows(isa),
        }
    }

    fn width(&self) -> usize {
        let width = self.affine.len() / if self.kind == NormKind::Layer { 2 } else { 1 };
        assert!(self.residual.is_empty() || self.residual.len() == self.input.len());
        assert_eq!(self.input.len() % width, 0, "rows are not {width} wide");
        width
    }

    #[inline(always)]
    fn center(&self, row: &[f32]) -> f32 {
        if self.kind == NormKind::Layer {
            math::sum(row) / row.len() as f32
        } else {
            0.0
        }
    }

    /// Writes the row at position `first` normalised; returns what that multiplied it by.
    #[inline(always)]
    fn standardize(&self, first: usize, row: &mut [f32]) -> f32 {
        let width = row.len();
        row.copy_from_slice(&self.input[first..first + width]);
        self.dropout.mask(row, first);
        math::add_scaled(row, 1.0, self.residual.get(first..).unwrap_or_default());
        let mean = self.center(row);
        for value in row.iter_mut() {
            *value -= mean;
        }
        let inverse_deviation = (math::dot(row, row) / width as f32 + self.epsilon)
            .sqrt()
            .recip();
        math::scale(row, inverse_deviation);
        inverse_deviation
    }

    /// Writes the gradient of the sum for the rows from position `first`; returns the affine's.
    #[inline(always)]
    fn backward_rows(&self, first: usize, gradient: &[f32], rows: &mut [f32]) -> Vec<f32> {
        let width = self.width();
        let gain = &self.affine[..width];
        let mut affine = vec![0.0; self.affine.len()];
        let (d_gain, d_bias) = affine.split_at_mut(width);
        let mut standard = vec![0.0; width];
        for (index, dx) in rows.chunks_exact_mut(width).enumerate() {
            let position = first + index * width;
            let dy = &gradient[position..position + width];
            let inverse_deviation = self.standardize(position, &mut standard);
            math::add_scaled(d_bias, 1.0, dy);
            for i in 0..width {
                d_gain[i] += dy[i] * standard[i];
                dx[i] = dy[i] * gain[i];
            }
            let mean = self.center(dx);
            let slope = math::dot(dx, &standard) / width as f32;
            for (dx, standard) in dx.iter_mut().zip(&standard) {
                *dx = (*dx - mean - slope * standard) * inverse_deviation;
            }
        }
        affine
    }
}
