//! The dot-product instructions of 64-bit Arm. SAFETY of each block: `Dot`'s contract.
#![allow(unsafe_code)]

use std::arch::aarch64::*;

use super::dot::{Dot, floats};
use super::format::Format;
use super::tile::{Kernel, kernel};
use crate::Precision;

pub(super) fn kernel(precision: Precision) -> Kernel {
    match precision {
        Precision::Int8 => kernel!(NeonInt8, 4, "neon,dotprod"),
        _ => kernel!(NeonF32, 4, "neon"),
    }
}

floats!(float32x4_t: vdupq_n_f32, vaddq_f32, vmulq_f32);

struct NeonF32;

impl Dot for NeonF32 {
    const FORMAT: Format = Format::F32;
    type Vector = float32x4_t;
    type Floats = float32x4_t;

    #[inline(always)]
    unsafe fn splat(word: u32) -> float32x4_t {
        unsafe { vdupq_n_f32(f32::from_bits(word)) }
    }

    #[inline(always)]
    unsafe fn dot(sums: float32x4_t, left: float32x4_t, right: float32x4_t) -> float32x4_t {
        unsafe { vfmaq_f32(sums, left, right) }
    }

    #[inline(always)]
    unsafe fn to_floats(sums: float32x4_t) -> float32x4_t {
        sums
    }
}

struct NeonInt8;

impl Dot for NeonInt8 {
    const FORMAT: Format = Format::Bytes {
        signed_inputs: true,
    };
    type Vector = int32x4_t;
    type Floats = float32x4_t;

    #[inline(always)]
    unsafe fn splat(word: u32) -> int32x4_t {
        unsafe { vdupq_n_s32(word as i32) }
    }

    #[inline(always)]
    unsafe fn dot(sums: int32x4_t, left: int32x4_t, right: int32x4_t) -> int32x4_t {
        unsafe { sdot(sums, left, right) }
    }

    #[inline(always)]
    unsafe fn to_floats(sums: int32x4_t) -> float32x4_t {
        unsafe { vcvtq_f32_s32(sums) }
    }
}

/// The intrinsic for this instruction is not stable.
#[inline]
#[target_feature(enable = "neon,dotprod")]
unsafe fn sdot(mut sums: int32x4_t, left: int32x4_t, right: int32x4_t) -> int32x4_t {
    unsafe {
        std::arch::asm!(
            "sdot {sums:v}.4s, {left:v}.16b, {right:v}.16b",
            sums = inout(vreg) sums,
            left = in(vreg) left,
            right = in(vreg) right,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}
