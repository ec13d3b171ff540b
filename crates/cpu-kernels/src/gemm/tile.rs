//! The loop nest that every instruction set shares: a tile of sums held in registers.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::Range;

use super::quantize::{Quantization, RowScale};
use crate::isa::Level;
use crate::{Isa, Precision};

/// Six rows by two or four vectors fill the registers of every instruction set here.
pub(super) const TILE_ROWS: usize = 6;
const WIDEST_TILE: usize = 64;

/// One sweep of some rows over all panels.
pub(super) struct Block<'out, 'a> {
    pub left: &'a [u32],
    pub row_stride: usize,
    pub word_stride: usize,
    pub rows: usize,
    pub panels: &'a [u32],
    pub panel_words: usize,
    pub words: Range<usize>,
    pub cols: usize,
    pub bias: Option<&'a [f32]>,
    pub scales: Option<(&'a [RowScale], &'a Quantization)>,
    pub gelu: bool,
    pub output: Output<'out>,
}

/// Where the rows of a product go. A sweep writes every value.
pub(super) enum Output<'a> {
    /// Clearing memory first would take a twentieth of an int8 encoder's time.
    Fresh(&'a mut [MaybeUninit<f32>]),
    Overwrite(&'a mut [f32]),
    Add(&'a mut [f32]),
}

/// The loop nest compiled for one instruction set and precision, with what packing must know of it.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    pub cols: usize,
    pub sums_pairs: bool,
    pub signed_inputs: bool,
    sweep: unsafe fn(&mut Block),
}

impl Kernel {
    /// `sweep` must be [`sweep`] for `D` and `VECTORS`, compiled with `D`'s target features.
    pub(super) const fn new<D: Dot, const VECTORS: usize>(sweep: unsafe fn(&mut Block)) -> Self {
        Self {
            cols: D::LANES * VECTORS,
            sums_pairs: D::SUMS_PAIRS,
            signed_inputs: D::SIGNED_INPUTS,
            sweep,
        }
    }

    /// `precision` must be an effective one for `isa`.
    pub(super) fn select(isa: Isa, precision: Precision) -> Self {
        match isa.level() {
            Level::Portable => Self::new::<Portable, 2>(sweep::<Portable, 2>),
            #[cfg(target_arch = "x86_64")]
            level => super::x86::kernel(level, precision),
            #[cfg(target_arch = "aarch64")]
            Level::Neon => super::neon::kernel(precision),
        }
    }

    /// Runs the sweep, and returns its output.
    pub(super) fn run<'a>(self, mut block: Block<'a, '_>) -> &'a mut [f32] {
        let last_row = block.rows.next_multiple_of(TILE_ROWS).saturating_sub(1);
        assert!(
            block.left.len() >= last_row * block.row_stride + block.words.len() * block.word_stride
        );
        assert!(block.words.end <= block.panel_words);
        assert_eq!(
            block.panels.len(),
            block.cols.next_multiple_of(self.cols) * block.panel_words
        );
        // SAFETY: `select` chose instructions that the CPU has, and the sizes were checked above.
        unsafe { (self.sweep)(&mut block) };
        match block.output {
            Output::Fresh(output) => {
                assert_eq!(output.len(), block.rows * block.cols);
                // SAFETY: the sweep wrote every column of every row.
                unsafe { output.assume_init_mut() }
            }
            Output::Overwrite(output) | Output::Add(output) => output,
        }
    }
}

/// A vector of words and the instruction that multiplies and adds them. Every method needs the
/// implementation's target features; pointers must be valid for a whole vector.
pub(super) trait Dot {
    const LANES: usize;
    /// Whether neighbouring products are added in 16 bits. The sum of two weights must then fit a byte too.
    const SUMS_PAIRS: bool = false;
    const SIGNED_INPUTS: bool = false;
    /// All-zero bits must be a valid value, and mean zero.
    type Vector: Copy;

    unsafe fn splat(word: u32) -> Self::Vector;
    unsafe fn dot(sums: Self::Vector, left: Self::Vector, right: Self::Vector) -> Self::Vector;

    /// The sums as f32 lanes.
    #[inline(always)]
    unsafe fn to_floats(sums: Self::Vector) -> Self::Vector {
        sums
    }

    #[inline(always)]
    unsafe fn prefetch(_line: *const u32) {}
}

/// Plain arithmetic, for the compiler to vectorise as it can.
struct Portable;

impl Dot for Portable {
    const LANES: usize = 4;
    type Vector = [f32; 4];

    #[inline(always)]
    unsafe fn splat(word: u32) -> [f32; 4] {
        [f32::from_bits(word); 4]
    }

    #[inline(always)]
    unsafe fn dot(sums: [f32; 4], left: [f32; 4], right: [f32; 4]) -> [f32; 4] {
        std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane])
    }
}

/// # Safety
/// The CPU must have `D`'s target features, and `block` the sizes that [`Kernel::run`] checks.
#[inline(always)]
pub(super) unsafe fn sweep<D: Dot, const VECTORS: usize>(block: &mut Block) {
    let width = D::LANES * VECTORS;
    let mut sums = [[0.0; WIDEST_TILE]; TILE_ROWS];
    for (index, first_col) in (0..block.cols).step_by(width).enumerate() {
        let cols = width.min(block.cols - first_col);
        let panel =
            block.panels[(index * block.panel_words + block.words.start) * width..].as_ptr();
        for (tile_index, first_row) in (0..block.rows).step_by(TILE_ROWS).enumerate() {
            let left = block.left[first_row * block.row_stride..].as_ptr();
            // The first tiles each fetch a share of the next panel from memory.
            let ahead = match tile_index < VECTORS {
                true => panel.wrapping_add(
                    block.panel_words * width + tile_index * block.words.len() * D::LANES,
                ),
                false => panel,
            };
            // SAFETY: the caller's promises cover a whole tile from `left` and `panel`.
            unsafe {
                if cols <= D::LANES {
                    tile::<D, 1>(block, left, panel, width, ahead, &mut sums);
                } else {
                    tile::<D, VECTORS>(block, left, panel, width, ahead, &mut sums);
                }
            }
            for (row, sums) in (first_row..block.rows).zip(&mut sums) {
                // A constant length lets the common case compile to straight vector code.
                if cols == width {
                    block.finish(row, first_col, &mut sums[..width]);
                } else {
                    block.finish(row, first_col, &mut sums[..cols]);
                }
            }
        }
    }
}

#[inline(always)]
unsafe fn tile<D: Dot, const VECTORS: usize>(
    block: &Block,
    left: *const u32,
    panel: *const u32,
    panel_width: usize,
    ahead: *const u32,
    output: &mut [[f32; WIDEST_TILE]; TILE_ROWS],
) {
    // SAFETY: as for `sweep`. `ahead` is only a hint, and is never read.
    unsafe {
        let mut sums: [[D::Vector; VECTORS]; TILE_ROWS] = std::mem::zeroed();
        for word in 0..block.words.len() {
            D::prefetch(ahead.wrapping_add(word * D::LANES));
            let right = panel
                .add(word * panel_width)
                .cast::<[D::Vector; VECTORS]>()
                .read_unaligned();
            for (row, sums) in sums.iter_mut().enumerate() {
                let left = D::splat(*left.add(row * block.row_stride + word * block.word_stride));
                for (sum, right) in sums.iter_mut().zip(right) {
                    *sum = D::dot(*sum, left, right);
                }
            }
        }
        for (sums, output) in sums.iter().zip(output) {
            for (vector, &sum) in sums.iter().enumerate() {
                output
                    .as_mut_ptr()
                    .cast::<D::Vector>()
                    .add(vector)
                    .write_unaligned(D::to_floats(sum));
            }
        }
    }
}

impl Block<'_, '_> {
    /// Scales one row of a tile, adds the bias, activates it, and stores it.
    #[inline(always)]
    fn finish(&mut self, row: usize, first_col: usize, sums: &mut [f32]) {
        let cols = first_col..first_col + sums.len();
        if let Some((rows, weights)) = self.scales {
            let RowScale { step, offset } = rows[row];
            let columns = weights.steps[cols.clone()]
                .iter()
                .zip(&weights.sums[cols.clone()]);
            for (sum, (column_step, column_sum)) in sums.iter_mut().zip(columns) {
                *sum = *sum * column_step * step + offset * column_sum;
            }
        }
        if let Some(bias) = self.bias {
            crate::math::add_scaled(sums, 1.0, &bias[cols]);
        }
        let at = row * self.cols + first_col..row * self.cols + first_col + sums.len();
        if let Output::Add(output) = &self.output {
            crate::math::add_scaled(sums, 1.0, &output[at.clone()]);
        }
        if self.gelu {
            for sum in sums.iter_mut() {
                *sum = crate::activation::gelu(*sum).0;
            }
        }
        match &mut self.output {
            Output::Fresh(output) => _ = output[at].write_copy_of_slice(sums),
            Output::Overwrite(output) | Output::Add(output) => output[at].copy_from_slice(sums),
        }
    }
}

/// Defines the [`Kernel`] for a [`Dot`], compiled with the target features that it needs.
macro_rules! kernel {
    ($dot:ty, $vectors:literal, $features:literal) => {{
        #[target_feature(enable = $features)]
        unsafe fn run(block: &mut super::tile::Block) {
            // SAFETY: the same contract as this function's.
            unsafe { super::tile::sweep::<$dot, $vectors>(block) }
        }
        Kernel::new::<$dot, $vectors>(run)
    }};
}
pub(super) use kernel;
