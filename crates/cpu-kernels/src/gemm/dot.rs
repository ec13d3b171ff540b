//! What a product needs of an instruction set. Every method here needs its implementation's target
//! features, and is otherwise safe.
#![allow(unsafe_code)]

use super::format::Format;

/// A vector of words and the instruction that multiplies and adds them.
pub(super) trait Dot {
    const LANES: usize = size_of::<Self::Vector>() / 4;
    const FORMAT: Format;
    /// All-zero bits must be a valid value, and mean zero.
    type Vector: Copy;
    /// With as many lanes.
    type Floats: Floats;

    unsafe fn splat(word: u32) -> Self::Vector;
    unsafe fn dot(sums: Self::Vector, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    unsafe fn to_floats(sums: Self::Vector) -> Self::Floats;

    /// For [`Format::GroupedBytes`]: the narrow sums of a group's first words.
    #[inline(always)]
    unsafe fn begin_group(
        zeros: Self::Vector,
        _left: Self::Vector,
        _right: Self::Vector,
    ) -> Self::Vector {
        zeros
    }

    /// Adds a group's narrow sums to the wide ones.
    #[inline(always)]
    unsafe fn end_group(sums: Self::Vector, _narrow: Self::Vector) -> Self::Vector {
        sums
    }

    #[inline(always)]
    unsafe fn prefetch(_line: *const u32) {}
}

/// A vector of f32.
pub(super) trait Floats: Copy {
    unsafe fn all(value: f32) -> Self;
    unsafe fn plus(self, other: Self) -> Self;
    unsafe fn times(self, other: Self) -> Self;
}

/// Implements [`Floats`] from three intrinsics.
macro_rules! floats {
    ($vector:ty: $all:path, $plus:path, $times:path) => {
        impl super::dot::Floats for $vector {
            #[inline(always)]
            unsafe fn all(value: f32) -> Self {
                unsafe { $all(value) }
            }

            #[inline(always)]
            unsafe fn plus(self, other: Self) -> Self {
                unsafe { $plus(self, other) }
            }

            #[inline(always)]
            unsafe fn times(self, other: Self) -> Self {
                unsafe { $times(self, other) }
            }
        }
    };
}
pub(super) use floats;

/// Plain arithmetic, for the compiler to vectorise as it can.
pub(super) struct Portable;

impl Dot for Portable {
    const FORMAT: Format = Format::F32;
    type Vector = [f32; 4];
    type Floats = [f32; 4];

    #[inline(always)]
    unsafe fn splat(word: u32) -> [f32; 4] {
        [f32::from_bits(word); 4]
    }

    #[inline(always)]
    unsafe fn dot(sums: [f32; 4], left: [f32; 4], right: [f32; 4]) -> [f32; 4] {
        unsafe { sums.plus(left.times(right)) }
    }

    #[inline(always)]
    unsafe fn to_floats(sums: [f32; 4]) -> [f32; 4] {
        sums
    }
}

impl Floats for [f32; 4] {
    #[inline(always)]
    unsafe fn all(value: f32) -> Self {
        [value; 4]
    }

    #[inline(always)]
    unsafe fn plus(self, other: Self) -> Self {
        std::array::from_fn(|lane| self[lane] + other[lane])
    }

    #[inline(always)]
    unsafe fn times(self, other: Self) -> Self {
        std::array::from_fn(|lane| self[lane] * other[lane])
    }
}
