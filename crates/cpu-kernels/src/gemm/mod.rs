//! Matrix products.
//!
//! Every precision is stored in 32-bit words (one f32, two bf16 or four int8 values that are
//! neighbours along the summed dimension), because that is what the dot-product instructions take.
//! One loop nest then serves all precisions and instruction sets.

#[cfg(target_arch = "aarch64")]
mod neon;
mod quantize;
mod tile;
mod words;
#[cfg(target_arch = "x86_64")]
mod x86;

use rayon::prelude::*;

use crate::isa::vectorized;
use crate::{Isa, Matrix, TASK_LEN};
pub use quantize::ChannelRanges;
use quantize::Quantization;
use tile::{Block, Kernel, Output, TILE_ROWS};
use words::Words;

/// The most rows in one task: their words and one panel fit the second-level cache together.
const BLOCK_ROWS: usize = 22 * TILE_ROWS;
/// With fewer rows in a task, reading the weights would take longer than multiplying them.
const FEWEST_ROWS: usize = 4 * TILE_ROWS;
/// The most words of floats summed in one sweep, for the same reason.
const BLOCK_WORDS: usize = 384;

/// The number type that a product multiplies in. Sums, inputs and outputs are always 32 bits wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Exact.
    F32,
    /// Eight significant bits; twice as fast.
    Bf16,
    /// Eight bits, scaled by row on the left and by column on the right; four times as fast.
    Int8,
}

impl Precision {
    fn per_word(self) -> usize {
        match self {
            Self::F32 => 1,
            Self::Bf16 => 2,
            Self::Int8 => 4,
        }
    }
}

/// The right-hand side of a product, with a bias, cut into panels of columns as wide as a tile.
pub struct Packed {
    isa: Isa,
    precision: Precision,
    kernel: Kernel,
    depth: usize,
    cols: usize,
    panels: Words,
    bias: Vec<f32>,
    quantization: Option<Quantization>,
}

impl Packed {
    /// Packs `matrix` in the [effective](Isa::effective) form of `precision`.
    pub fn new(isa: Isa, matrix: Matrix, precision: Precision) -> Self {
        Self::calibrated(isa, matrix, precision, None)
    }

    /// Like [`new`](Self::new). In int8, the `ranges` of the left-hand side's columns move its
    /// outliers into this matrix, which makes the product more exact. For int8, `matrix` must be a
    /// transposed view, and the left-hand side must not be.
    pub fn calibrated(
        isa: Isa,
        matrix: Matrix,
        precision: Precision,
        ranges: Option<ChannelRanges>,
    ) -> Self {
        let precision = isa.effective(precision);
        let kernel = Kernel::select(isa, precision);
        let (depth, cols) = (matrix.rows(), matrix.cols());
        let panel_len = depth.div_ceil(precision.per_word()) * kernel.cols;
        let mut panels = Words::zeroed(cols.div_ceil(kernel.cols) * panel_len);
        let mut bias = vec![0.0; cols];
        let mut quantization = None;
        if precision == Precision::Int8 {
            quantization = Some(Quantization::pack(
                isa,
                kernel,
                matrix.t(),
                ranges,
                &mut panels,
                &mut bias,
            ));
        } else if panel_len > 0 {
            let tasks = panels
                .par_chunks_mut(panel_len)
                .with_min_len(TASK_LEN.div_ceil(panel_len));
            tasks.enumerate().for_each(|(index, panel)| {
                let columns =
                    matrix.slice_cols(index * kernel.cols..cols.min((index + 1) * kernel.cols));
                vectorized!(
                    isa,
                    words::pack_panel(columns, precision, panel, kernel.cols)
                );
            });
        }
        Self {
            isa,
            precision,
            kernel,
            depth,
            cols,
            panels,
            bias,
            quantization,
        }
    }

    /// Adds `bias` to each row of every product.
    pub fn with_bias(mut self, bias: &[f32]) -> Self {
        assert_eq!(bias.len(), self.cols);
        crate::math::add_scaled(&mut self.bias, 1.0, bias);
        self
    }

    /// The number of rows of the packed matrix.
    pub fn rows(&self) -> usize {
        self.depth
    }

    /// The number of columns of the packed matrix.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// `left` times this matrix, row by row. A row's result does not depend on the other rows.
    pub fn multiply(&self, left: Matrix) -> Vec<f32> {
        self.multiply_fresh(left, false)
    }

    /// GELU of the product, with no pass over memory between the two.
    pub fn multiply_gelu(&self, left: Matrix) -> Vec<f32> {
        self.multiply_fresh(left, true)
    }

    /// Adds `left` times this matrix to `output`.
    pub fn multiply_add(&self, left: Matrix, output: &mut [f32]) {
        self.in_tasks(left, output, |left, output| {
            self.sweeps(left, Output::Add(output), false)
        });
    }

    /// The product on the calling thread alone.
    pub(crate) fn multiply_block(&self, left: Matrix, output: &mut [f32]) {
        self.sweeps(left, Output::Overwrite(output), false);
    }

    #[allow(unsafe_code)]
    fn multiply_fresh(&self, left: Matrix, gelu: bool) -> Vec<f32> {
        let len = left.rows() * self.cols;
        let mut output = Vec::with_capacity(len);
        self.in_tasks(
            left,
            &mut output.spare_capacity_mut()[..len],
            |left, output| self.sweeps(left, Output::Fresh(output), gelu),
        );
        // SAFETY: the tasks cover all rows, and each wrote all of its own.
        unsafe { output.set_len(len) };
        output
    }

    fn in_tasks<T: Send>(
        &self,
        left: Matrix,
        output: &mut [T],
        work: impl Fn(Matrix, &mut [T]) + Sync,
    ) {
        assert_eq!(output.len(), left.rows() * self.cols);
        if output.is_empty() {
            return;
        }
        let tasks = left
            .rows()
            .div_ceil(BLOCK_ROWS)
            .next_multiple_of(rayon::current_num_threads());
        let task_rows = left
            .rows()
            .div_ceil(tasks)
            .max(FEWEST_ROWS)
            .next_multiple_of(TILE_ROWS);
        output
            .par_chunks_mut(task_rows * self.cols)
            .enumerate()
            .for_each(|(task, output)| {
                let first = task * task_rows;
                work(
                    left.slice_rows(first..first + output.len() / self.cols),
                    output,
                );
            });
    }

    fn sweeps(&self, left: Matrix, mut output: Output, gelu: bool) {
        assert_eq!(
            left.cols(),
            self.depth,
            "the left side's columns are not the right side's rows"
        );
        let per_word = self.precision.per_word();
        let panel_words = self.depth.div_ceil(per_word);
        let padded_rows = left.rows().next_multiple_of(TILE_ROWS);
        // Integer sums are scaled once, at the end, so they take one sweep.
        let sweeps = if self.quantization.is_some() {
            1
        } else {
            panel_words.div_ceil(BLOCK_WORDS).max(1)
        };
        let sweep_words = panel_words.div_ceil(sweeps);
        let stride = words::stride(if left.has_contiguous_rows() {
            sweep_words
        } else {
            padded_rows
        });
        let (row_stride, word_stride) = if left.has_contiguous_rows() {
            (stride, 1)
        } else {
            (1, stride)
        };
        let mut left_words = Words::zeroed(padded_rows * row_stride + sweep_words * word_stride);
        for sweep in 0..sweeps {
            let words = sweep * sweep_words..panel_words.min((sweep + 1) * sweep_words);
            let part =
                left.slice_cols(words.start * per_word..self.depth.min(words.end * per_word));
            let mut row_scales = Vec::new();
            vectorized!(self.isa, {
                match &self.quantization {
                    Some(quantization) => {
                        row_scales = quantization.rows(part, &mut left_words, stride)
                    }
                    None if left.has_contiguous_rows() => {
                        words::by_row(part, self.precision, &mut left_words, stride)
                    }
                    None => words::by_depth(part.t(), self.precision, &mut left_words, stride),
                }
            });
            output = Output::Add(
                self.kernel.run(Block {
                    left: &left_words,
                    row_stride,
                    word_stride,
                    rows: left.rows(),
                    panels: &self.panels,
                    panel_words,
                    words,
                    cols: self.cols,
                    bias: (sweep == 0).then_some(&self.bias[..]),
                    scales: self
                        .quantization
                        .as_ref()
                        .map(|quantization| (&row_scales[..], quantization)),
                    gelu: gelu && sweep + 1 == sweeps,
                    output,
                }),
            );
        }
    }
}
