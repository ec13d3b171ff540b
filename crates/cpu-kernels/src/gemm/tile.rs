//! The loop nest that every instruction set shares: a tile of sums held in registers.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::Range;

use super::dot::{Dot, Floats, Portable};
use super::format::{Format, GROUP_WORDS, RowScale};
use crate::isa::Level;
use crate::{Isa, Precision};

/// Six rows by two or four vectors fill the registers of every instruction set here.
pub(super) const TILE_ROWS: usize = 6;
/// For the last few rows, of which a decoder may have no more.
const SHORT_TILE_ROWS: usize = 2;
const WIDEST_TILE: usize = 64;

/// One sweep of some rows over all panels.
pub(super) struct Block<'out, 'a> {
    pub left: &'a [u32],
    /// One of the two strides is 1.
    pub row_stride: usize,
    pub word_stride: usize,
    pub rows: usize,
    pub panels: &'a [u32],
    pub panel_words: usize,
    pub words: Range<usize>,
    pub cols: usize,
    /// For each panel, the three parts of its [`Columns`](super::format::Columns).
    pub columns: &'a [f32],
    /// Empty for floats.
    pub row_scales: &'a [RowScale],
    pub output: Output<'out>,
}

/// Where the rows of a product go. A sweep writes every value.
pub(super) enum Output<'a> {
    /// Clearing memory first would take a twentieth of an int8 encoder's time.
    Fresh(&'a mut [MaybeUninit<f32>]),
    Overwrite(&'a mut [f32]),
    Add(&'a mut [f32]),
}

impl Output<'_> {
    fn as_raw(&mut self) -> (*mut f32, usize) {
        match self {
            Self::Fresh(output) => (output.as_mut_ptr().cast(), output.len()),
            Self::Overwrite(output) | Self::Add(output) => (output.as_mut_ptr(), output.len()),
        }
    }
}

/// The loop nest compiled for one instruction set and precision, with what packing must know of it.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    pub cols: usize,
    pub format: Format,
    sweep: unsafe fn(&mut Block),
}

impl Kernel {
    /// `sweep` must be [`sweep`] for `D` and `VECTORS`, compiled with `D`'s target features.
    pub(super) const fn new<D: Dot, const VECTORS: usize>(sweep: unsafe fn(&mut Block)) -> Self {
        Self {
            cols: D::LANES * VECTORS,
            format: D::FORMAT,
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
        let (words, padded_cols) = (block.words.len(), block.cols.next_multiple_of(self.cols));
        assert!(block.row_stride == 1 || block.word_stride == 1);
        assert!(block.left.len() >= last_row * block.row_stride + words * block.word_stride);
        assert!(block.words.end <= block.panel_words);
        assert!(self.format != Format::GroupedBytes || words.is_multiple_of(GROUP_WORDS));
        assert!(!self.format.is_integer() || block.row_scales.len() == block.rows);
        assert_eq!(block.panels.len(), padded_cols * block.panel_words);
        assert_eq!(block.columns.len(), 3 * padded_cols);
        assert_eq!(block.output.as_raw().1, block.rows * block.cols);
        // SAFETY: `select` chose instructions that the CPU has, and the sizes were checked above.
        unsafe { (self.sweep)(&mut block) };
        match block.output {
            // SAFETY: the sweep wrote every column of every row.
            Output::Fresh(output) => unsafe { output.assume_init_mut() },
            Output::Overwrite(output) | Output::Add(output) => output,
        }
    }
}

/// Where one tile's operands and results lie. SAFETY of each method: as for [`sweep`].
#[derive(Clone, Copy)]
struct Tile {
    left: *const u32,
    panel: *const u32,
    panel_width: usize,
    words: usize,
    /// Only a hint, and never read.
    ahead: *const u32,
    columns: *const f32,
    has_bias: bool,
    row_scales: *const RowScale,
    rows: usize,
    output: *mut f32,
    output_stride: usize,
    adds: bool,
}

/// # Safety
/// The CPU must have `D`'s target features, and `block` the sizes that [`Kernel::run`] checks.
#[inline(always)]
pub(super) unsafe fn sweep<D: Dot, const VECTORS: usize>(block: &mut Block) {
    let (width, words) = (D::LANES * VECTORS, block.words.len());
    let (output, adds) = (
        block.output.as_raw().0,
        matches!(block.output, Output::Add(_)),
    );
    // The last panel may be wider than what is left of the output.
    let mut edge = [0.0; WIDEST_TILE * TILE_ROWS];
    for (index, first_col) in (0..block.cols).step_by(width).enumerate() {
        let cols = width.min(block.cols - first_col);
        let panel =
            block.panels[(index * block.panel_words + block.words.start) * width..].as_ptr();
        let (mut first_row, mut tile_index) = (0, 0);
        while first_row < block.rows {
            let rows = match block.rows - first_row {
                rest if rest > 2 * SHORT_TILE_ROWS => rest.min(TILE_ROWS),
                rest => rest.min(SHORT_TILE_ROWS),
            };
            let place = output.wrapping_add(first_row * block.cols + first_col);
            let (to, output_stride) = match cols == width {
                true => (place, block.cols),
                false => (edge.as_mut_ptr(), WIDEST_TILE),
            };
            let tile = Tile {
                left: block
                    .left
                    .as_ptr()
                    .wrapping_add(first_row * block.row_stride),
                panel,
                panel_width: width,
                words,
                // The first tiles each fetch a share of the next panel from memory.
                ahead: match tile_index < VECTORS {
                    true => panel
                        .wrapping_add(block.panel_words * width + tile_index * words * D::LANES),
                    false => panel,
                },
                columns: block.columns.as_ptr().wrapping_add(3 * first_col),
                has_bias: block.words.start == 0,
                row_scales: block.row_scales.as_ptr().wrapping_add(first_row),
                rows,
                output: to,
                output_stride,
                adds,
            };
            let strides = (block.row_stride, block.word_stride);
            // SAFETY: the caller's promises cover a whole tile of operands, and `cols` of the output.
            unsafe {
                for row in 0..if cols < width && adds { rows } else { 0 } {
                    (place.add(row * block.cols)).copy_to(to.add(row * WIDEST_TILE), cols);
                }
                // A constant stride saves the inner loop its address arithmetic.
                if rows <= SHORT_TILE_ROWS {
                    tile.run::<D, SHORT_TILE_ROWS, VECTORS>(strides);
                } else if cols <= D::LANES {
                    tile.run::<D, TILE_ROWS, 1>(strides);
                } else if strides.1 == 1 {
                    tile.run::<D, TILE_ROWS, VECTORS>((strides.0, 1));
                } else {
                    tile.run::<D, TILE_ROWS, VECTORS>((1, strides.1));
                }
                for row in 0..if cols < width { rows } else { 0 } {
                    (place.add(row * block.cols)).copy_from(to.add(row * WIDEST_TILE), cols);
                }
            }
            (first_row, tile_index) = (first_row + rows, tile_index + 1);
        }
    }
}

impl Tile {
    #[inline(always)]
    unsafe fn run<D: Dot, const ROWS: usize, const VECTORS: usize>(
        self,
        (row_stride, word_stride): (usize, usize),
    ) {
        unsafe {
            // Replaces each of `$sums` by `$next` of it and the two sides' words.
            macro_rules! step {
                ($sums:ident, $word:expr, $next:expr) => {
                    D::prefetch(self.ahead.wrapping_add($word * D::LANES));
                    let right = self.panel.add($word * self.panel_width);
                    let right = right.cast::<[D::Vector; VECTORS]>().read_unaligned();
                    for row in 0..ROWS {
                        let left = D::splat(*self.left.add(row * row_stride + $word * word_stride));
                        for vector in 0..VECTORS {
                            $sums[row][vector] = $next($sums[row][vector], left, right[vector]);
                        }
                    }
                };
            }
            let mut sums: [[D::Vector; VECTORS]; ROWS] = std::mem::zeroed();
            if D::FORMAT == Format::GroupedBytes {
                // Hidden from the compiler, so that it unrolls nothing and the registers suffice.
                let (mut first, group_words) = (0, std::hint::black_box(GROUP_WORDS));
                while first < self.words {
                    let mut narrow: [[D::Vector; VECTORS]; ROWS] = std::mem::zeroed();
                    step!(narrow, first, D::begin_group);
                    for word in first + 1..first + group_words {
                        step!(narrow, word, D::dot);
                    }
                    for (sum, narrow) in sums
                        .as_flattened_mut()
                        .iter_mut()
                        .zip(narrow.as_flattened())
                    {
                        std::ptr::write_volatile(sum, D::end_group(*sum, *narrow));
                    }
                    first += group_words;
                }
            } else {
                for word in 0..self.words {
                    step!(sums, word, D::dot);
                }
            }
            // One call for each row, since a loop that can end early would put the sums in memory.
            macro_rules! store {
                ($($row:literal)*) => {$(
                    if let Some(&sums) = sums.get($row) && $row < self.rows {
                        self.store::<D, VECTORS>($row, sums);
                    }
                )*};
            }
            store!(0 1 2 3 4 5);
        }
    }

    /// Scales one row of sums, adds the bias, and stores it.
    #[inline(always)]
    unsafe fn store<D: Dot, const VECTORS: usize>(self, row: usize, sums: [D::Vector; VECTORS]) {
        unsafe {
            for (vector, sum) in sums.into_iter().enumerate() {
                let columns = self.columns.add(vector * D::LANES);
                let [steps, totals, bias] =
                    [0, 1, 2].map(|part| columns.add(part * self.panel_width).cast::<D::Floats>());
                let output = self
                    .output
                    .add(row * self.output_stride + vector * D::LANES);
                let (output, mut value) = (output.cast::<D::Floats>(), D::to_floats(sum));
                if D::FORMAT.is_integer() {
                    let RowScale { step, offset } = *self.row_scales.add(row);
                    value = value.times(steps.read_unaligned()).times(Floats::all(step));
                    if matches!(D::FORMAT, Format::Bytes { .. }) {
                        value = value.plus(totals.read_unaligned().times(Floats::all(offset)));
                    }
                }
                if self.has_bias {
                    value = value.plus(bias.read_unaligned());
                }
                if self.adds {
                    value = value.plus(output.read_unaligned());
                }
                output.write_unaligned(value);
            }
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
