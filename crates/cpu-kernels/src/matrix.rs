//! A borrowed matrix.

use std::ops::Range;

/// A view of a slice as a matrix in which either the rows or the columns are contiguous.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a> {
    data: &'a [f32],
    rows: usize,
    cols: usize,
    stride: usize,
    column_major: bool,
}

impl<'a> Matrix<'a> {
    /// Views `data` as `rows` rows of `cols` values.
    pub fn new(data: &'a [f32], rows: usize, cols: usize) -> Self {
        assert_eq!(data.len(), rows * cols, "not a {rows} by {cols} matrix");
        Self {
            data,
            rows,
            cols,
            stride: cols,
            column_major: false,
        }
    }

    /// The transpose, without copying.
    pub fn t(self) -> Self {
        Self {
            rows: self.cols,
            cols: self.rows,
            column_major: !self.column_major,
            ..self
        }
    }

    /// The number of rows.
    pub fn rows(self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(self) -> usize {
        self.cols
    }

    /// A range of the rows.
    pub fn slice_rows(self, rows: Range<usize>) -> Self {
        assert!(
            rows.start <= rows.end && rows.end <= self.rows,
            "no rows {rows:?} in {}",
            self.rows
        );
        let offset = rows.start * if self.column_major { 1 } else { self.stride };
        Self {
            data: &self.data[offset.min(self.data.len())..],
            rows: rows.len(),
            ..self
        }
    }

    /// A range of the columns.
    pub fn slice_cols(self, cols: Range<usize>) -> Self {
        self.t().slice_rows(cols).t()
    }

    pub(crate) fn has_contiguous_rows(self) -> bool {
        !self.column_major
    }

    #[inline(always)]
    pub(crate) fn row(self, row: usize) -> &'a [f32] {
        assert!(
            !self.column_major,
            "the rows of a transposed view are not contiguous"
        );
        &self.data[row * self.stride..][..self.cols]
    }

    /// The sum of all rows, which is the gradient of a bias.
    pub fn sum_rows(self, isa: crate::Isa) -> Vec<f32> {
        let mut sum = vec![0.0; self.cols];
        crate::isa::vectorized!(isa, {
            for row in 0..self.rows {
                crate::math::add_scaled(&mut sum, 1.0, self.row(row));
            }
        });
        sum
    }
}

/// The consecutive ranges that have these lengths.
pub(crate) fn ranges(lengths: &[usize]) -> Vec<Range<usize>> {
    let mut end = 0;
    let next = |&length: &usize| {
        end += length;
        end - length..end
    };
    lengths.iter().map(next).collect()
}

/// Cuts a matrix of `cols` columns into consecutive pieces with these numbers of rows.
pub(crate) fn split_rows<'a>(
    mut data: &'a mut [f32],
    cols: usize,
    lengths: &[usize],
) -> Vec<&'a mut [f32]> {
    let next = |&length: &usize| {
        data.split_off_mut(..length * cols)
            .expect("lengths exceed the rows")
    };
    lengths.iter().map(next).collect()
}

/// Copies `block`, whose rows hold `width` values, into the columns of `out` that start at `first`.
pub(crate) fn place_columns(
    out: &mut [f32],
    cols: usize,
    first: usize,
    block: &[f32],
    width: usize,
) {
    for (to, from) in out.chunks_exact_mut(cols).zip(block.chunks_exact(width)) {
        to[first..first + width].copy_from_slice(from);
    }
}
