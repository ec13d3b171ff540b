//! Laying out f32 and bf16 operands as words.

use std::ops::{Deref, DerefMut};

use crate::{Matrix, Precision};

const LINE_WORDS: usize = 16;

/// Words that start on a cache line, so that no vector load straddles two.
pub(super) struct Words {
    buffer: Vec<u32>,
    start: usize,
}

impl Words {
    pub(super) fn zeroed(len: usize) -> Self {
        let mut buffer = vec![0u32; len + LINE_WORDS];
        let start = buffer.as_ptr().align_offset(4 * LINE_WORDS).min(LINE_WORDS);
        buffer.truncate(start + len);
        Self { buffer, start }
    }
}

impl Deref for Words {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.buffer[self.start..]
    }
}

impl DerefMut for Words {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.buffer[self.start..]
    }
}

/// Room for `len` words in an odd number of cache lines, so that rows fall in different cache sets.
pub(super) fn stride(len: usize) -> usize {
    (len.div_ceil(LINE_WORDS) | 1) * LINE_WORDS
}

/// The upper half of the result is `value` rounded to bf16.
#[inline(always)]
fn round_to_bf16(value: f32) -> u32 {
    value.to_bits().wrapping_add(0x8000)
}

/// Writes each row of `matrix` as words, `stride` apart.
#[inline(always)]
pub(super) fn by_row(matrix: Matrix, precision: Precision, output: &mut [u32], stride: usize) {
    for (index, words) in output.chunks_mut(stride).take(matrix.rows()).enumerate() {
        let row = matrix.row(index);
        if precision == Precision::F32 {
            words[..row.len()].copy_from_slice(bytemuck::cast_slice(row));
            continue;
        }
        let halves: &mut [u16] = bytemuck::cast_slice_mut(words);
        for (half, &value) in halves.iter_mut().zip(row) {
            *half = (round_to_bf16(value) >> 16) as u16;
        }
        if row.len() % 2 == 1 {
            halves[row.len()] = 0;
        }
    }
}

/// Writes a line of words, `stride` apart, for each row (f32) or pair of rows (bf16) of `matrix`.
#[inline(always)]
pub(super) fn by_depth(matrix: Matrix, precision: Precision, output: &mut [u32], stride: usize) {
    if precision == Precision::F32 {
        return by_row(matrix, precision, output, stride);
    }
    for (index, words) in output
        .chunks_mut(stride)
        .take(matrix.rows().div_ceil(2))
        .enumerate()
    {
        let low = matrix.row(2 * index);
        let (high, mask) = if 2 * index + 1 < matrix.rows() {
            (matrix.row(2 * index + 1), 0xffff_0000)
        } else {
            (low, 0)
        };
        for ((word, &low), &high) in words.iter_mut().zip(low).zip(high) {
            *word = (round_to_bf16(low) >> 16) | (round_to_bf16(high) & mask);
        }
    }
}

/// Writes up to `width` columns as a panel: line after line of `width` words.
#[inline(always)]
pub(super) fn pack_panel(columns: Matrix, precision: Precision, panel: &mut [u32], width: usize) {
    if columns.has_contiguous_rows() {
        return by_depth(columns, precision, panel, width);
    }
    let stride = stride(panel.len() / width);
    let mut by_column = vec![0; columns.cols() * stride];
    by_row(columns.t(), precision, &mut by_column, stride);
    transpose(&by_column, stride, panel, width);
}

/// Turns columns of words, `stride` apart, into a panel.
#[inline(always)]
pub(super) fn transpose(by_column: &[u32], stride: usize, panel: &mut [u32], width: usize) {
    for (block, lines) in panel.chunks_mut(LINE_WORDS * width).enumerate() {
        for (index, column) in by_column.chunks_exact(stride).enumerate() {
            for (line, &word) in lines
                .chunks_exact_mut(width)
                .zip(&column[block * LINE_WORDS..])
            {
                line[index] = word;
            }
        }
    }
}
