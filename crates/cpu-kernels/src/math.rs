//! Branch-free scalar functions and reductions that the compiler turns into vector code.

use std::f32::consts::{LN_2, LOG2_E};

const LANES: usize = 16;

/// Adding this leaves a float's nearest integer in the low bits of the sum.
pub(crate) const ROUNDER: f32 = 12_582_912.0;

/// Added to every step of integers. It covers values whose squares are too small for an f32.
pub(crate) const LEAST_STEP: f32 = 1e-18;

// `f32::max` must look after NaN, which costs three instructions in place of one.
#[inline(always)]
pub(crate) fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The 16 bits of the nearest bf16.
#[inline(always)]
pub(crate) fn to_bf16(value: f32) -> u32 {
    value.to_bits().wrapping_add(0x8000) >> 16
}

/// Folds `term(a[i], b[i])` in independent lanes, since floats may not be reordered otherwise.
#[inline(always)]
fn fold(
    a: &[f32],
    b: &[f32],
    start: f32,
    term: impl Fn(f32, f32) -> f32,
    join: impl Fn(f32, f32) -> f32,
) -> f32 {
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            lanes[lane] = join(lanes[lane], term(a[lane], b[lane]));
        }
    }
    // Without this barrier, the final reduction makes the compiler narrow the loop's vectors.
    let mut lanes = std::hint::black_box(lanes);
    for width in [8, 4, 2, 1] {
        for lane in 0..width {
            lanes[lane] = join(lanes[lane], lanes[lane + width]);
        }
    }
    a_rest
        .iter()
        .zip(b_rest)
        .fold(lanes[0], |total, (&a, &b)| join(total, term(a, b)))
}

#[inline(always)]
pub(crate) fn sum(values: &[f32]) -> f32 {
    fold(values, values, 0.0, |value, _| value, |a, b| a + b)
}

#[inline(always)]
pub(crate) fn sum_above(values: &[f32], floor: f32) -> f32 {
    fold(
        values,
        values,
        0.0,
        |value, _| if value > floor { value } else { 0.0 },
        |a, b| a + b,
    )
}

#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    fold(a, b, 0.0, |a, b| a * b, |a, b| a + b)
}

#[inline(always)]
pub(crate) fn largest(values: &[f32]) -> f32 {
    fold(values, values, f32::NEG_INFINITY, |value, _| value, max)
}

#[inline(always)]
pub(crate) fn smallest(values: &[f32]) -> f32 {
    fold(values, values, f32::INFINITY, |value, _| value, min)
}

#[inline(always)]
pub(crate) fn add_scaled(to: &mut [f32], factor: f32, from: &[f32]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to += factor * from;
    }
}

#[inline(always)]
pub(crate) fn scale(values: &mut [f32], factor: f32) {
    for value in values {
        *value *= factor;
    }
}

/// 2 to the power `x`, within 3e-7 of it, for `x` below 128. The floor keeps products of results
/// clear of subnormal numbers, which are slow.
#[inline(always)]
pub(crate) fn exp2(x: f32) -> f32 {
    let x = max(-56.0, x);
    let rounded = x + ROUNDER;
    let r = x - (rounded - ROUNDER);
    // A minimax polynomial, in pairs of terms so that fewer steps wait for each other.
    let square = r * r;
    let series = (1.0 + r * LN_2)
        + square
            * ((0.240_222_42 + r * 0.055_507_336) + square * (0.009_671_513 + r * 0.001_326_472_7));
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[inline(always)]
pub(crate) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp2(min(80.0, -LOG2_E * x)))
}

#[inline(always)]
pub(crate) fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

/// Replaces `values` by a multiple of the softmax of `factor` times them, and returns their sum.
/// `factor` is positive.
#[inline(always)]
pub(crate) fn exponentiate(values: &mut [f32], factor: f32) -> f32 {
    let (largest, factor) = (largest(values), factor * LOG2_E);
    for value in values.iter_mut() {
        *value = exp2((*value - largest) * factor);
    }
    sum(values)
}

/// Replaces `values` by their softmax.
#[inline(always)]
pub(crate) fn softmax(values: &mut [f32]) {
    let total = exponentiate(values, 1.0);
    scale(values, total.recip());
}
