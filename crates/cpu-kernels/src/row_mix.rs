//! Weighted sums of a table's rows: embedding lookup, pooling and feature sums in one operation.

use std::ops::Range;

use rayon::prelude::*;

use crate::isa::vectorized;
use crate::{Isa, Matrix, TASK_LEN, math};

/// A sparse matrix: for each output row, the rows of a table to add up and their weights.
#[derive(Clone, Debug, Default)]
pub struct RowMix {
    terms: Vec<(u32, f32)>,
    ends: Vec<usize>,
}

impl RowMix {
    /// One output row for each of `rows`, a copy of it.
    pub fn select(rows: impl IntoIterator<Item = usize>) -> Self {
        let mut mix = Self::default();
        rows.into_iter().for_each(|row| mix.push_sum([row]));
        mix
    }

    /// Appends an output row: the weighted sum of table rows. With no terms it is zero.
    pub fn push(&mut self, terms: impl IntoIterator<Item = (usize, f32)>) {
        let narrow = |(row, weight)| {
            (
                u32::try_from(row).expect("a table has under 2^32 rows"),
                weight,
            )
        };
        self.terms.extend(terms.into_iter().map(narrow));
        self.ends.push(self.terms.len());
    }

    /// Appends the sum of table rows.
    pub fn push_sum(&mut self, rows: impl IntoIterator<Item = usize>) {
        self.push(rows.into_iter().map(|row| (row, 1.0)));
    }

    /// Appends the mean of table rows.
    pub fn push_mean(&mut self, rows: Range<usize>) {
        let weight = (rows.len() as f32).recip();
        self.push(rows.map(|row| (row, weight)));
    }

    /// The number of output rows.
    pub fn rows(&self) -> usize {
        self.ends.len()
    }

    /// The table rows and weights of one output row.
    #[inline(always)]
    pub fn terms(&self, row: usize) -> &[(u32, f32)] {
        &self.terms[if row == 0 { 0 } else { self.ends[row - 1] }..self.ends[row]]
    }

    /// The number of rows that a table must have.
    pub fn rows_needed(&self) -> usize {
        self.terms
            .iter()
            .map(|&(row, _)| row as usize + 1)
            .max()
            .unwrap_or(0)
    }

    /// The output rows.
    pub fn forward(&self, isa: Isa, table: Matrix) -> Vec<f32> {
        let width = table.cols();
        let task_rows = TASK_LEN.div_ceil(width);
        let mut output = vec![0.0; self.rows() * width];
        output
            .par_chunks_mut(task_rows * width)
            .enumerate()
            .for_each(|(task, rows)| {
                vectorized!(isa, {
                    for (index, sum) in rows.chunks_exact_mut(width).enumerate() {
                        for &(row, weight) in self.terms(task * task_rows + index) {
                            math::add_scaled(sum, weight, table.row(row as usize));
                        }
                    }
                })
            });
        output
    }

    /// The gradient of a table of `table_rows` rows, given that of the output.
    pub fn backward(&self, isa: Isa, table_rows: usize, gradient: Matrix) -> Vec<f32> {
        let width = gradient.cols();
        let mut table = vec![0.0; table_rows * width];
        vectorized!(isa, {
            for index in 0..self.rows() {
                for &(row, weight) in self.terms(index) {
                    math::add_scaled(
                        &mut table[row as usize * width..][..width],
                        weight,
                        gradient.row(index),
                    );
                }
            }
        });
        table
    }
}
