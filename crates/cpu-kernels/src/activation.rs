//! GELU in its exact form, as BERT and RoBERTa use it.

use rayon::prelude::*;

use crate::isa::vectorized;
use crate::{Isa, TASK_LEN, math};

/// The standard normal distribution and density at `x` (Abramowitz and Stegun 26.2.17, within 1e-7).
#[inline(always)]
fn normal(x: f32) -> (f32, f32) {
    let density = 0.398_942_3 * math::exp(-0.5 * x * x);
    let t = 1.0 / (1.0 + 0.231_641_9 * x.abs());
    let series =
        0.319_381_53 + t * (-0.356_563_78 + t * (1.781_477_9 + t * (-1.821_256 + t * 1.330_274_5)));
    let tail = density * t * series;
    (if x < 0.0 { tail } else { 1.0 - tail }, density)
}

#[inline(always)]
pub(crate) fn gelu_of(x: f32) -> f32 {
    x * normal(x).0
}

/// GELU of each value.
pub fn gelu(isa: Isa, input: &[f32]) -> Vec<f32> {
    let mut output = vec![0.0; input.len()];
    let tasks = (output.par_chunks_mut(TASK_LEN), input.par_chunks(TASK_LEN));
    tasks.into_par_iter().for_each(|(output, input)| {
        vectorized!(isa, {
            for (y, &x) in output.iter_mut().zip(input) {
                *y = gelu_of(x);
            }
        })
    });
    output
}

/// The gradient of [`gelu`]'s input, given that of its output.
pub fn gelu_backward(isa: Isa, input: &[f32], gradient: &[f32]) -> Vec<f32> {
    assert_eq!(input.len(), gradient.len());
    let mut output = vec![0.0; input.len()];
    let tasks = (
        output.par_chunks_mut(TASK_LEN),
        input.par_chunks(TASK_LEN),
        gradient.par_chunks(TASK_LEN),
    );
    tasks.into_par_iter().for_each(|(output, input, gradient)| {
        vectorized!(isa, {
            for ((dx, &x), dy) in output.iter_mut().zip(input).zip(gradient) {
                let (distribution, density) = normal(x);
                *dx = dy * (distribution + x * density);
            }
        })
    });
    output
}
