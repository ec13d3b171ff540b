//! Multi-head self-attention over sequences that lie end to end, with no padding.

use std::ops::Range;

use rayon::prelude::*;

use crate::isa::vectorized;
use crate::matrix::{place_columns, ranges, split_rows};
use crate::{Dropout, Isa, Matrix, Packed, Precision, math};

/// Queries handled at once, so that their scores stay in the first-level cache.
const QUERY_BLOCK: usize = 24;

/// Scaled dot-product attention within each sequence.
#[derive(Clone, Copy, Debug)]
pub struct Attention<'a> {
    /// A row for each token: its queries, then keys, then values, head after head in each.
    pub qkv: Matrix<'a>,
    /// The number of tokens in each sequence.
    pub lengths: &'a [usize],
    /// The number of heads.
    pub heads: usize,
    /// Applied to the attention weights, taken by sequence, head, query and key.
    pub dropout: Dropout,
    /// Of the products: f32 or bf16.
    pub precision: Precision,
}

/// One head of one sequence.
struct Head<'a> {
    queries: Matrix<'a>,
    keys: Matrix<'a>,
    values: Matrix<'a>,
    rows: Range<usize>,
    cols: Range<usize>,
    mask_start: usize,
}

impl Attention<'_> {
    /// A row for each token, a third as wide as `qkv`.
    pub fn forward(&self, isa: Isa) -> Vec<f32> {
        self.each_head(|head| [self.attend(isa, head)])
    }

    /// The gradient of `qkv`, given that of the output. The weights are computed again, which
    /// costs less than storing them.
    pub fn backward(&self, isa: Isa, gradient: Matrix) -> Vec<f32> {
        self.each_head(|head| {
            let gradient = gradient
                .slice_rows(head.rows.clone())
                .slice_cols(head.cols.clone());
            self.attend_backward(isa, head, gradient)
        })
    }

    /// Runs `work` on every head, and lays out the `PARTS` matrices that it returns as `qkv` is.
    fn each_head<const PARTS: usize>(
        &self,
        work: impl Fn(&Head) -> [Vec<f32>; PARTS] + Sync,
    ) -> Vec<f32> {
        assert_eq!(self.lengths.iter().sum::<usize>(), self.qkv.rows());
        assert_eq!(self.qkv.cols() % (3 * self.heads), 0);
        let width = self.qkv.cols() / 3;
        let size = width / self.heads;
        let mask_sizes: Vec<usize> = self
            .lengths
            .iter()
            .map(|length| self.heads * length * length)
            .collect();
        let mut output = vec![0.0; self.qkv.rows() * PARTS * width];
        let pieces = split_rows(&mut output, PARTS * width, self.lengths);
        (pieces, ranges(self.lengths), ranges(&mask_sizes))
            .into_par_iter()
            .for_each(|(piece, rows, mask)| {
                let sequence = self.qkv.slice_rows(rows.clone());
                let run = |index: usize| {
                    let part = |part: usize| {
                        sequence.slice_cols(
                            part * width + index * size..part * width + (index + 1) * size,
                        )
                    };
                    work(&Head {
                        queries: part(0),
                        keys: part(1),
                        values: part(2),
                        rows: rows.clone(),
                        cols: index * size..(index + 1) * size,
                        mask_start: mask.start + index * rows.len() * rows.len(),
                    })
                };
                let results: Vec<_> = (0..self.heads).into_par_iter().map(run).collect();
                for (index, parts) in results.iter().enumerate() {
                    for (part, block) in parts.iter().enumerate() {
                        place_columns(
                            piece,
                            PARTS * width,
                            part * width + index * size,
                            block,
                            size,
                        );
                    }
                }
            });
        output
    }

    fn attend(&self, isa: Isa, head: &Head) -> Vec<f32> {
        let (length, size) = (head.rows.len(), head.cols.len());
        let keys = Packed::new(isa, head.keys.t(), self.precision);
        let values = Packed::new(isa, head.values, self.precision);
        let mut output = vec![0.0; length * size];
        let mut weights = vec![0.0; QUERY_BLOCK * length];
        for (block, output) in output.chunks_mut(QUERY_BLOCK * size).enumerate() {
            let (first, rows) = (block * QUERY_BLOCK, output.len() / size);
            let weights = &mut weights[..rows * length];
            keys.multiply_block(head.queries.slice_rows(first..first + rows), weights);
            vectorized!(isa, {
                softmax_rows(weights, length, size);
                self.dropout.mask(weights, head.mask_start + first * length);
            });
            values.multiply_block(Matrix::new(weights, rows, length), output);
        }
        output
    }

    fn attend_backward(&self, isa: Isa, head: &Head, gradient: Matrix) -> [Vec<f32>; 3] {
        let (length, size) = (head.rows.len(), head.cols.len());
        if length == 0 {
            return Default::default();
        }
        let product = |a: Matrix, b: Matrix| {
            let mut output = vec![0.0; a.rows() * b.cols()];
            Packed::new(isa, b, self.precision).multiply_block(a, &mut output);
            output
        };
        let mut weights = product(head.queries, head.keys.t());
        let mut d_scores = product(gradient, head.values.t());
        vectorized!(isa, {
            let rows = weights
                .chunks_exact_mut(length)
                .zip(d_scores.chunks_exact_mut(length));
            for (query, (weights, d_scores)) in rows.enumerate() {
                let mask_start = head.mask_start + query * length;
                softmax_rows(weights, length, size);
                self.dropout.mask(d_scores, mask_start);
                let expected = math::dot(weights, d_scores);
                let scale = (size as f32).sqrt().recip();
                for (d_score, weight) in d_scores.iter_mut().zip(&*weights) {
                    *d_score = (*d_score - expected) * weight * scale;
                }
                self.dropout.mask(weights, mask_start);
            }
        });
        let d_scores = Matrix::new(&d_scores, length, length);
        [
            product(d_scores, head.keys),
            product(d_scores.t(), head.queries),
            product(Matrix::new(&weights, length, length).t(), gradient),
        ]
    }
}

#[inline(always)]
fn softmax_rows(scores: &mut [f32], length: usize, head_size: usize) {
    let scale = (head_size as f32).sqrt().recip();
    for row in scores.chunks_exact_mut(length) {
        let largest = math::largest(row);
        for score in row.iter_mut() {
            *score = math::exp((*score - largest) * scale);
        }
        math::scale(row, math::sum(row).recip());
    }
}
