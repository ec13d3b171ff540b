//! int8 operands: signed weights scaled by column, unsigned inputs scaled and shifted by row.

use rayon::prelude::*;

use super::tile::Kernel;
use super::words;
use crate::isa::vectorized;
use crate::math::{self, ROUNDER};
use crate::{Isa, Matrix};

/// Where each input channel of a layer usually lies.
///
/// A few channels of a transformer are tens of times larger than the rest, and would take up the
/// whole int8 range. Their mean moves into the bias, and part of their spread into the weights.
#[derive(Clone, Copy, Debug)]
pub struct ChannelRanges<'a> {
    /// Each channel's mean.
    pub centers: &'a [f32],
    /// How far each channel strays from its mean.
    pub spreads: &'a [f32],
}

/// A quantised row stands for `step * byte + offset`.
#[derive(Clone, Copy)]
pub(super) struct RowScale {
    pub step: f32,
    pub offset: f32,
}

pub(super) struct Quantization {
    centers: Vec<f32>,
    gains: Vec<f32>,
    signed_inputs: bool,
    /// What one unit of each column's bytes stands for.
    pub steps: Vec<f32>,
    /// The sum of each column as quantised, which a row's offset multiplies.
    pub sums: Vec<f32>,
}

impl Quantization {
    /// Quantises `weights`, a row for each output, into `panels`, and corrects `bias` to match.
    pub(super) fn pack(
        isa: Isa,
        kernel: Kernel,
        weights: Matrix,
        ranges: Option<ChannelRanges>,
        panels: &mut [u32],
        bias: &mut [f32],
    ) -> Self {
        let (outputs, depth) = (weights.rows(), weights.cols());
        let (centers, shares) = match ranges {
            Some(ranges) => (
                ranges.centers.to_vec(),
                vectorized!(isa, outlier_shares(weights, ranges.spreads)),
            ),
            None => (vec![0.0; depth], vec![1.0; depth]),
        };
        assert_eq!((centers.len(), shares.len()), (depth, depth));
        let (mut steps, mut sums) = (vec![0.0; outputs], vec![0.0; outputs]);
        let (width, stride) = (kernel.cols, words::stride(depth.div_ceil(4)));
        let tasks = (
            panels.par_chunks_mut((depth.div_ceil(4) * width).max(1)),
            steps.par_chunks_mut(width),
            sums.par_chunks_mut(width),
            bias.par_chunks_mut(width),
        );
        tasks
            .into_par_iter()
            .enumerate()
            .for_each(|(index, (panel, steps, sums, bias))| {
                let mut by_column = vec![0u32; steps.len() * stride];
                let (mut scaled, mut pairs) = (vec![0.0; depth], vec![0.0; depth / 2]);
                vectorized!(isa, {
                    for (column, words) in by_column.chunks_exact_mut(stride).enumerate() {
                        let row = weights.row(index * width + column);
                        bias[column] = math::dot(row, &centers);
                        for ((scaled, weight), share) in scaled.iter_mut().zip(row).zip(&shares) {
                            *scaled = weight * share;
                        }
                        let mut peak = magnitude(&scaled);
                        if kernel.sums_pairs {
                            for (sum, [first, second]) in pairs.iter_mut().zip(scaled.as_chunks().0)
                            {
                                *sum = first + second;
                            }
                            peak = peak.max(magnitude(&pairs));
                        }
                        steps[column] = (peak / 127.0).max(f32::MIN_POSITIVE);
                        let per_step = steps[column].recip();
                        for (byte, scaled) in bytemuck::cast_slice_mut::<_, u8>(words)
                            .iter_mut()
                            .zip(&mut scaled)
                        {
                            let rounded = *scaled * per_step + ROUNDER;
                            *byte = rounded.to_bits() as u8;
                            *scaled = rounded - ROUNDER;
                        }
                        sums[column] = steps[column] * math::sum(&scaled);
                    }
                    words::transpose(&by_column, stride, panel, width);
                });
            });
        let gains = shares.iter().map(|share| share.recip()).collect();
        Self {
            centers,
            gains,
            signed_inputs: kernel.signed_inputs,
            steps,
            sums,
        }
    }

    /// Writes each row of `input` as bytes, `stride` words apart.
    #[inline(always)]
    pub(super) fn rows(&self, input: Matrix, output: &mut [u32], stride: usize) -> Vec<RowScale> {
        let mut even = vec![0.0; input.cols()];
        let mut scales = Vec::with_capacity(input.rows());
        let lowest_byte = if self.signed_inputs { -128.0 } else { 0.0 };
        for (index, words) in output.chunks_mut(stride).take(input.rows()).enumerate() {
            for (((even, value), center), gain) in even
                .iter_mut()
                .zip(input.row(index))
                .zip(&self.centers)
                .zip(&self.gains)
            {
                *even = (value - center) * gain;
            }
            let (low, high) = (
                math::smallest(&even).min(0.0),
                math::largest(&even).max(0.0),
            );
            let step = ((high - low) / 255.0).max(f32::MIN_POSITIVE);
            let per_step = step.recip();
            for (byte, even) in bytemuck::cast_slice_mut::<_, u8>(words)
                .iter_mut()
                .zip(&even)
            {
                *byte = ((even - low) * per_step + (ROUNDER + lowest_byte)).to_bits() as u8;
            }
            scales.push(RowScale {
                step,
                offset: low - lowest_byte * step,
            });
        }
        scales
    }
}

#[inline(always)]
fn magnitude(values: &[f32]) -> f32 {
    math::largest(values).max(-math::smallest(values))
}

/// The factor by which each channel's weights grow and its inputs shrink, so that both have the
/// same range (SmoothQuant with strength 0.5).
#[inline(always)]
fn outlier_shares(weights: Matrix, spreads: &[f32]) -> Vec<f32> {
    let mut peaks = vec![0.0; weights.cols()];
    for row in 0..weights.rows() {
        for (peak, weight) in peaks.iter_mut().zip(weights.row(row)) {
            *peak = math::max(*peak, weight.abs());
        }
    }
    // A channel that was quiet during calibration may wake on other text, so it is not magnified.
    let floor = (math::sum(spreads) / spreads.len() as f32).max(1e-6);
    peaks
        .iter()
        .zip(spreads)
        .map(|(peak, spread)| (spread.max(floor) / peak.max(1e-6)).sqrt())
        .collect()
}
