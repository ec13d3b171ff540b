//! Laying out int8 operands as words: signed weights scaled by column, inputs scaled and shifted by row.

use super::format::{Columns, Format, GROUP_VALUES, GROUP_WORDS, RowScale};
use super::words;
use crate::Matrix;
use crate::math::{self, ROUNDER};

/// The greatest length, in steps, of the values that share a 16-bit sum. Rounding adds at most
/// 4, and by Cauchy-Schwarz the sum is then at most 181 squared, which is below 2^15.
const GROUP_LENGTH: f32 = 177.0;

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

/// Turns the two sides of one layer into bytes.
pub(super) struct Quantizer {
    format: Format,
    centers: Vec<f32>,
    /// The factor on each channel's weights.
    shares: Vec<f32>,
    /// The inverse, for its inputs.
    gains: Vec<f32>,
}

impl Quantizer {
    /// `weights` has a row for each output.
    #[inline(always)]
    pub(super) fn new(format: Format, weights: Matrix, ranges: Option<ChannelRanges>) -> Self {
        let depth = weights.cols();
        let (centers, shares) = match ranges {
            Some(ranges) => (
                ranges.centers.to_vec(),
                outlier_shares(weights, ranges.spreads),
            ),
            None => (vec![0.0; depth], vec![1.0; depth]),
        };
        assert_eq!((centers.len(), shares.len()), (depth, depth));
        Self {
            format,
            centers,
            gains: shares.iter().map(|share| share.recip()).collect(),
            shares,
        }
    }

    /// Writes the rows of `weights` as the columns of a panel.
    #[inline(always)]
    pub(super) fn pack_panel(&self, weights: Matrix, panel: &mut [u32], columns: Columns) {
        let stride = words::stride(self.format.words(weights.cols()));
        let mut by_column = vec![0u32; weights.rows() * stride];
        let mut scaled = self.buffer();
        let mut pairs = vec![0.0; scaled.len() / 2];
        for (column, words) in by_column.chunks_exact_mut(stride).enumerate() {
            let row = weights.row(column);
            columns.bias[column] = math::dot(row, &self.centers);
            for ((scaled, weight), share) in scaled.iter_mut().zip(row).zip(&self.shares) {
                *scaled = weight * share;
            }
            let mut step = magnitude(&scaled) / 127.0;
            if self.format == Format::GroupedBytes {
                // The instruction saturates if two neighbours add up to more than a byte.
                for (sum, [first, second]) in pairs.iter_mut().zip(scaled.as_chunks().0) {
                    *sum = first + second;
                }
                step = step.max(magnitude(&pairs) / 127.0).max(group_step(&scaled));
            }
            step += math::LEAST_STEP;
            let per_step = step.recip();
            for scaled in &mut scaled {
                *scaled = (*scaled * per_step + ROUNDER) - ROUNDER;
            }
            (columns.steps[column], columns.totals[column]) = (step, step * math::sum(&scaled));
            self.write(&scaled, words, 1.0, 0.0, |group| {
                lane_sums(group, |weight| -weight)
            });
        }
        words::transpose(&by_column, stride, panel, columns.steps.len());
    }

    /// Writes each row of `input` as bytes, `stride` words apart.
    #[inline(always)]
    pub(super) fn rows(&self, input: Matrix, output: &mut [u32], stride: usize) -> Vec<RowScale> {
        let mut even = self.buffer();
        let mut scales = Vec::with_capacity(input.rows());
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
            // One byte is spare, since the values and the shift are both rounded.
            let mut step = (high - low) / 254.0;
            if self.format == Format::GroupedBytes {
                step = step.max(group_step(&even));
            }
            step += math::LEAST_STEP;
            let mut zero = (-low / step).round_ties_even();
            if matches!(
                self.format,
                Format::Bytes {
                    signed_inputs: true
                }
            ) {
                zero -= 128.0;
            }
            self.write(&even, words, step.recip(), zero, |_| [zero; 2]);
            scales.push(RowScale {
                step,
                offset: -zero * step,
            });
        }
        scales
    }

    /// Room for a row, and for the zeros that fill its last group.
    fn buffer(&self) -> Vec<f32> {
        vec![0.0; self.centers.len().next_multiple_of(GROUP_VALUES)]
    }

    /// Writes `values * factor + zero` as bytes. `begin` gives the two halves of a group's first word.
    #[inline(always)]
    fn write(
        &self,
        values: &[f32],
        words: &mut [u32],
        factor: f32,
        zero: f32,
        begin: impl Fn(&[f32; GROUP_VALUES]) -> [f32; 2],
    ) {
        let head = usize::from(self.format == Format::GroupedBytes);
        let groups = words.chunks_mut(GROUP_WORDS - 1 + head);
        for (values, words) in values.as_chunks().0.iter().zip(groups) {
            if head == 1 {
                words[0] =
                    bytemuck::cast(begin(values).map(|half| (half + ROUNDER).to_bits() as u16));
            }
            let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words[head..]);
            for (byte, value) in bytes.iter_mut().zip(values) {
                *byte = (value * factor + (ROUNDER + zero)).to_bits() as u8;
            }
        }
    }
}

/// The sums of `term` over the values of a group that go into a word's two 16-bit sums.
#[inline(always)]
fn lane_sums(group: &[f32; GROUP_VALUES], term: impl Fn(f32) -> f32) -> [f32; 2] {
    let mut lanes = [0.0; 8];
    for values in group.as_chunks::<8>().0 {
        for lane in 0..8 {
            lanes[lane] += term(values[lane]);
        }
    }
    // Without this barrier, the final sums make the compiler narrow the loop's vectors.
    let lanes = std::hint::black_box(lanes);
    [0, 2].map(|first| (lanes[first] + lanes[first + 4]) + (lanes[first + 1] + lanes[first + 5]))
}

/// The least step at which no 16-bit sum of `values` can overflow.
#[inline(always)]
fn group_step(values: &[f32]) -> f32 {
    let mut largest = 0.0;
    for group in values.as_chunks().0 {
        let [first, second] = lane_sums(group, |value| value * value);
        largest = math::max(largest, math::max(first, second));
    }
    largest.sqrt() / GROUP_LENGTH
}

#[inline(always)]
fn magnitude(values: &[f32]) -> f32 {
    math::largest(values).max(-math::smallest(values)).max(0.0)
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
