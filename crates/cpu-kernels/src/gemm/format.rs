//! What the words of a product's two sides hold, and what brings their sums back to scale.

/// The values of a row or column in one group of [`Format::GroupedBytes`].
pub(super) const GROUP_VALUES: usize = 128;
/// Its words: one to begin it, and those of its values.
pub(super) const GROUP_WORDS: usize = 1 + GROUP_VALUES / 4;

/// The values in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(super) enum Format {
    F32,
    Bf16,
    /// Stands in for bf16 on a CPU without it. Rows and columns are scaled by their length, so no
    /// sum can overflow, and the error is less than bf16's.
    Int16,
    /// Signed weights scaled by column, and inputs scaled and shifted by row.
    Bytes {
        signed_inputs: bool,
    },
    /// The same for AVX2, whose only product of bytes has 16-bit sums. Widening each one would halve
    /// its speed, so sums stay narrow for a group of words. A group's first word takes off the inputs'
    /// shift, modulo 2^16, and both sides are scaled so that what is left cannot overflow.
    GroupedBytes,
}

impl Format {
    pub(super) const fn is_integer(self) -> bool {
        !matches!(self, Self::F32 | Self::Bf16)
    }

    pub(super) const fn is_bytes(self) -> bool {
        matches!(self, Self::Bytes { .. } | Self::GroupedBytes)
    }

    pub(super) const fn per_word(self) -> usize {
        match self {
            Self::F32 => 1,
            Self::Bf16 | Self::Int16 => 2,
            Self::Bytes { .. } | Self::GroupedBytes => 4,
        }
    }

    /// The words that hold `depth` values.
    pub(super) fn words(self, depth: usize) -> usize {
        match self {
            Self::GroupedBytes => depth.div_ceil(GROUP_VALUES) * GROUP_WORDS,
            _ => depth.div_ceil(self.per_word()),
        }
    }
}

/// A row's integers stand for `step * integer + offset`.
#[derive(Clone, Copy)]
pub(super) struct RowScale {
    pub step: f32,
    pub offset: f32,
}

/// A value for each column of one panel.
pub(super) struct Columns<'a> {
    /// What one unit of the column's integers stands for.
    pub steps: &'a mut [f32],
    /// The sum of the column as quantised, which a row's offset multiplies.
    pub totals: &'a mut [f32],
    pub bias: &'a mut [f32],
}

impl<'a> Columns<'a> {
    pub(super) fn new(values: &'a mut [f32]) -> Self {
        let (steps, rest) = values.split_at_mut(values.len() / 3);
        let (totals, bias) = rest.split_at_mut(steps.len());
        Self {
            steps,
            totals,
            bias,
        }
    }
}
