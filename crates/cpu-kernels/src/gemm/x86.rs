//! The dot-product instructions of x86-64.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::tile::{Dot, Kernel, kernel};
use crate::Precision;
use crate::isa::Level;

pub(super) fn kernel(level: Level, precision: Precision) -> Kernel {
    match (level, precision) {
        (Level::Avx2, Precision::Int8) => kernel!(Avx2Int8, 2, "avx2,fma"),
        (Level::AvxVnni, Precision::Int8) => kernel!(AvxVnniInt8, 2, "avx2,fma,avxvnni"),
        (Level::Avx2 | Level::AvxVnni, _) => kernel!(Avx2F32, 2, "avx2,fma"),
        (_, Precision::Int8) => kernel!(Avx512Int8, 4, "avx512f,avx512vnni"),
        (_, Precision::Bf16) => kernel!(Avx512Bf16, 4, "avx512f,avx512bf16"),
        (_, Precision::F32) => kernel!(Avx512F32, 4, "avx512f"),
    }
}

/// Implements [`Dot`] from the expressions that differ. SAFETY of each block: `Dot`'s contract.
macro_rules! dot {
    (
        $name:ident: $vector:ty,
        splat($word:ident) = $splat:expr,
        dot($sums:ident, $left:ident, $right:ident) = $dot:expr,
        $(integers(sums_pairs: $sums_pairs:literal) = $to_floats:expr,)?
    ) => {
        struct $name;

        impl Dot for $name {
            const LANES: usize = size_of::<$vector>() / 4;
            type Vector = $vector;

            #[inline(always)]
            unsafe fn splat($word: u32) -> $vector {
                unsafe { $splat }
            }

            #[inline(always)]
            unsafe fn dot($sums: $vector, $left: $vector, $right: $vector) -> $vector {
                unsafe { $dot }
            }

            #[inline(always)]
            unsafe fn prefetch(line: *const u32) {
                unsafe { _mm_prefetch::<_MM_HINT_T1>(line.cast()) }
            }

            $(
                const SUMS_PAIRS: bool = $sums_pairs;

                #[inline(always)]
                unsafe fn to_floats($sums: $vector) -> $vector {
                    unsafe { $to_floats }
                }
            )?
        }
    };
}

dot! {
    Avx2F32: __m256,
    splat(word) = _mm256_set1_ps(f32::from_bits(word)),
    dot(sums, left, right) = _mm256_fmadd_ps(left, right, sums),
}

dot! {
    Avx2Int8: __m256i,
    splat(word) = _mm256_set1_epi32(word as i32),
    dot(sums, left, right) =
        _mm256_add_epi32(sums, _mm256_madd_epi16(_mm256_maddubs_epi16(left, right), _mm256_set1_epi16(1))),
    integers(sums_pairs: true) = _mm256_castps_si256(_mm256_cvtepi32_ps(sums)),
}

dot! {
    AvxVnniInt8: __m256i,
    splat(word) = _mm256_set1_epi32(word as i32),
    dot(sums, left, right) = _mm256_dpbusd_avx_epi32(sums, left, right),
    integers(sums_pairs: false) = _mm256_castps_si256(_mm256_cvtepi32_ps(sums)),
}

dot! {
    Avx512F32: __m512,
    splat(word) = _mm512_set1_ps(f32::from_bits(word)),
    dot(sums, left, right) = _mm512_fmadd_ps(left, right, sums),
}

dot! {
    Avx512Bf16: __m512,
    splat(word) = _mm512_set1_ps(f32::from_bits(word)),
    dot(sums, left, right) =
        _mm512_dpbf16_ps(sums, transmute::<__m512, __m512bh>(left), transmute::<__m512, __m512bh>(right)),
}

dot! {
    Avx512Int8: __m512i,
    splat(word) = _mm512_set1_epi32(word as i32),
    dot(sums, left, right) = _mm512_dpbusd_epi32(sums, left, right),
    integers(sums_pairs: false) = _mm512_castps_si512(_mm512_cvtepi32_ps(sums)),
}
