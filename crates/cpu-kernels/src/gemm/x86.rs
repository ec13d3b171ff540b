//! The dot-product instructions of x86-64.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::convert::identity;
use std::mem::transmute;

use super::dot::{Dot, floats};
use super::format::Format;
use super::tile::{Kernel, kernel};
use crate::Precision;
use crate::isa::Level;

const BYTES: Format = Format::Bytes {
    signed_inputs: false,
};

pub(super) fn kernel(level: Level, precision: Precision) -> Kernel {
    match (level, precision) {
        (Level::Avx2, Precision::Int8) => kernel!(Avx2Int8, 2, "avx2,fma"),
        (Level::Avx2, Precision::Bf16) => kernel!(Avx2Int16, 2, "avx2,fma"),
        (Level::AvxVnni, Precision::Int8) => kernel!(AvxVnniInt8, 2, "avx2,fma,avxvnni"),
        (Level::AvxVnni, Precision::Bf16) => kernel!(AvxVnniInt16, 2, "avx2,fma,avxvnni"),
        (Level::Avx2 | Level::AvxVnni, Precision::F32) => kernel!(Avx2F32, 2, "avx2,fma"),
        (Level::Avx512Bf16, Precision::Bf16) => kernel!(Avx512Bf16, 4, "avx512f,avx512bf16"),
        (_, Precision::Int8) => kernel!(Avx512Int8, 4, "avx512f,avx512vnni"),
        (_, Precision::Bf16) => kernel!(Avx512Int16, 4, "avx512f,avx512vnni"),
        (_, Precision::F32) => kernel!(Avx512F32, 4, "avx512f"),
    }
}

floats!(__m256: _mm256_set1_ps, _mm256_add_ps, _mm256_mul_ps);
floats!(__m512: _mm512_set1_ps, _mm512_add_ps, _mm512_mul_ps);

/// Implements [`Dot`] from the expressions that differ. SAFETY of each block: `Dot`'s contract.
macro_rules! dot {
    (
        $name:ident: $format:expr, $vector:ty => $floats:ty = $to_floats:path,
        $(fn $method:ident($($argument:ident),*) = $body:expr,)*
    ) => {
        struct $name;

        impl Dot for $name {
            const FORMAT: Format = $format;
            type Vector = $vector;
            type Floats = $floats;

            #[inline(always)]
            #[allow(unused_unsafe)]
            unsafe fn to_floats(sums: $vector) -> $floats {
                unsafe { $to_floats(sums) }
            }

            #[inline(always)]
            unsafe fn splat(word: u32) -> $vector {
                unsafe { transmute([word; Self::LANES]) }
            }

            #[inline(always)]
            unsafe fn prefetch(line: *const u32) {
                unsafe { _mm_prefetch::<_MM_HINT_T1>(line.cast()) }
            }

            $(
                #[inline(always)]
                unsafe fn $method($($argument: $vector),*) -> $vector {
                    unsafe { $body }
                }
            )*
        }
    };
}

dot! {
    Avx2F32: Format::F32, __m256 => __m256 = identity,
    fn dot(sums, left, right) = _mm256_fmadd_ps(left, right, sums),
}

dot! {
    Avx2Int16: Format::Int16, __m256i => __m256 = _mm256_cvtepi32_ps,
    fn dot(sums, left, right) = _mm256_add_epi32(sums, _mm256_madd_epi16(left, right)),
}

dot! {
    Avx2Int8: Format::GroupedBytes, __m256i => __m256 = _mm256_cvtepi32_ps,
    fn begin_group(_zeros, left, right) = _mm256_mullo_epi16(left, right),
    fn dot(sums, left, right) = _mm256_add_epi16(sums, _mm256_maddubs_epi16(left, right)),
    fn end_group(sums, narrow) = _mm256_add_epi32(sums, _mm256_madd_epi16(narrow, _mm256_set1_epi16(1))),
}

dot! {
    AvxVnniInt16: Format::Int16, __m256i => __m256 = _mm256_cvtepi32_ps,
    fn dot(sums, left, right) = _mm256_dpwssd_avx_epi32(sums, left, right),
}

dot! {
    AvxVnniInt8: BYTES, __m256i => __m256 = _mm256_cvtepi32_ps,
    fn dot(sums, left, right) = _mm256_dpbusd_avx_epi32(sums, left, right),
}

dot! {
    Avx512F32: Format::F32, __m512 => __m512 = identity,
    fn dot(sums, left, right) = _mm512_fmadd_ps(left, right, sums),
}

dot! {
    Avx512Bf16: Format::Bf16, __m512 => __m512 = identity,
    fn dot(sums, left, right) =
        _mm512_dpbf16_ps(sums, transmute::<__m512, __m512bh>(left), transmute::<__m512, __m512bh>(right)),
}

dot! {
    Avx512Int16: Format::Int16, __m512i => __m512 = _mm512_cvtepi32_ps,
    fn dot(sums, left, right) = _mm512_dpwssd_epi32(sums, left, right),
}

dot! {
    Avx512Int8: BYTES, __m512i => __m512 = _mm512_cvtepi32_ps,
    fn dot(sums, left, right) = _mm512_dpbusd_epi32(sums, left, right),
}
