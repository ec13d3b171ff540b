//! Activation functions.

use rayon::prelude::*;

use crate::isa::vectorized;
use crate::{Isa, TASK_LEN, math};

/// A function of each value alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// GELU in its exact form, as in BERT.
    Gelu,
    /// GELU approximated with tanh, as in gated T5.
    GeluTanh,
    /// As in the original T5.
    Relu,
    /// Also called SiLU, as in Marian.
    Swish,
}

/// The value and the derivative. The normal distribution is from Abramowitz and Stegun 26.2.17,
/// and is within 1e-7.
#[inline(always)]
fn gelu(x: f32) -> (f32, f32) {
    let density = 0.398_942_3 * math::exp2(-0.5 * std::f32::consts::LOG2_E * x * x);
    let t = 1.0 / (1.0 + 0.231_641_9 * x.abs());
    let series =
        0.319_381_53 + t * (-0.356_563_78 + t * (1.781_477_9 + t * (-1.821_256 + t * 1.330_274_5)));
    let tail = density * t * series;
    let distribution = if x < 0.0 { tail } else { 1.0 - tail };
    (x * distribution, distribution + x * density)
}

/// GELU within 6e-4, which is far below int8's error, in half the time.
#[inline(always)]
fn rough_gelu(x: f32) -> f32 {
    const SERIES: [f32; 6] = [
        3.9636573e-1,
        -6.24512e-2,
        7.794591e-3,
        -6.082949e-4,
        2.6186099e-5,
        -4.7020484e-7,
    ];
    let near = math::min(3.6, math::max(-3.6, x));
    let (square, [a, b, c, d, e, f]) = (near * near, SERIES);
    let fourth = square * square;
    let series = (a + square * b) + fourth * ((c + square * d) + fourth * (e + square * f));
    x * (0.5 + near * series)
}

/// The value and the derivative of `x * sigmoid(inner)`, given the derivative of `inner`.
#[inline(always)]
fn self_gated(x: f32, inner: f32, slope: f32) -> (f32, f32) {
    let gate = math::sigmoid(inner);
    (x * gate, gate + x * gate * (1.0 - gate) * slope)
}

/// Runs `$work` with `$function` bound to what gives an activation's value and derivative. Each
/// gets a loop of its own, since one with a choice inside is not vectorised.
macro_rules! with_function {
    ($isa:expr, $activation:expr, $function:ident => $work:expr) => {
        with_function!($isa, $activation, $function => $work; Gelu gelu, GeluTanh gelu_tanh, Relu relu, Swish swish)
    };
    ($isa:expr, $activation:expr, $function:ident => $work:expr; $($kind:ident $name:ident),*) => {
        match $activation {
            $(Activation::$kind => {
                let $function = $name;
                vectorized!($isa, $work)
            })*
        }
    };
}

#[inline(always)]
fn gelu_tanh(x: f32) -> (f32, f32) {
    const SCALE: f32 = 1.595_769_2;
    self_gated(
        x,
        SCALE * x * (1.0 + 0.044_715 * x * x),
        SCALE * (1.0 + 0.134_145 * x * x),
    )
}

#[inline(always)]
fn relu(x: f32) -> (f32, f32) {
    (math::max(0.0, x), f32::from(x > 0.0))
}

#[inline(always)]
fn swish(x: f32) -> (f32, f32) {
    self_gated(x, x, 1.0)
}

impl Activation {
    /// The function of each value.
    pub fn forward(self, isa: Isa, input: &[f32]) -> Vec<f32> {
        let mut output = vec![0.0; input.len()];
        let tasks = output
            .par_chunks_mut(TASK_LEN)
            .zip(input.par_chunks(TASK_LEN));
        tasks.for_each(|(output, input)| {
            output.copy_from_slice(input);
            self.apply(isa, output);
        });
        output
    }

    /// The same in place, on the calling thread.
    pub(crate) fn apply(self, isa: Isa, values: &mut [f32]) {
        with_function!(isa, self, function => for value in values {
            *value = function(*value).0;
        })
    }

    /// The same for the product of int8 operands.
    pub(crate) fn apply_roughly(self, isa: Isa, values: &mut [f32]) {
        if self != Self::Gelu {
            return self.apply(isa, values);
        }
        vectorized!(
            isa,
            for value in values {
                *value = rough_gelu(*value);
            }
        )
    }

    /// The gradient of the input, given that of the output.
    pub fn backward(self, isa: Isa, input: &[f32], gradient: &[f32]) -> Vec<f32> {
        assert_eq!(input.len(), gradient.len());
        let mut output = vec![0.0; input.len()];
        let tasks = (
            output.par_chunks_mut(TASK_LEN),
            input.par_chunks(TASK_LEN),
            gradient.par_chunks(TASK_LEN),
        );
        tasks.into_par_iter().for_each(|(output, input, gradient)| {
            let elements = output.iter_mut().zip(input).zip(gradient);
            with_function!(isa, self, function => for ((output, &input), gradient) in elements {
                *output = function(input).1 * gradient;
            })
        });
        output
    }
}
