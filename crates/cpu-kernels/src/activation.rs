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
pub(crate) fn gelu(x: f32) -> (f32, f32) {
    let density = 0.398_942_3 * math::exp(-0.5 * x * x);
    let t = 1.0 / (1.0 + 0.231_641_9 * x.abs());
    let series =
        0.319_381_53 + t * (-0.356_563_78 + t * (1.781_477_9 + t * (-1.821_256 + t * 1.330_274_5)));
    let tail = density * t * series;
    let distribution = if x < 0.0 { tail } else { 1.0 - tail };
    (x * distribution, distribution + x * density)
}

/// The value and the derivative of `x * sigmoid(inner)`, given the derivative of `inner`.
#[inline(always)]
fn self_gated(x: f32, inner: f32, slope: f32) -> (f32, f32) {
    let gate = math::sigmoid(inner);
    (x * gate, gate + x * gate * (1.0 - gate) * slope)
}

impl Activation {
    /// The function of each value.
    pub fn forward(self, isa: Isa, input: &[f32]) -> Vec<f32> {
        self.map(isa, input, input, |(value, _), _| value)
    }

    /// The gradient of the input, given that of the output.
    pub fn backward(self, isa: Isa, input: &[f32], gradient: &[f32]) -> Vec<f32> {
        self.map(isa, input, gradient, |(_, derivative), gradient| {
            derivative * gradient
        })
    }

    /// `combine` gets the value and derivative at each input, and the matching one of `other`.
    fn map(
        self,
        isa: Isa,
        input: &[f32],
        other: &[f32],
        combine: impl Fn((f32, f32), f32) -> f32 + Sync,
    ) -> Vec<f32> {
        assert_eq!(input.len(), other.len());
        let mut output = vec![0.0; input.len()];
        let tasks = (
            output.par_chunks_mut(TASK_LEN),
            input.par_chunks(TASK_LEN),
            other.par_chunks(TASK_LEN),
        );
        tasks.into_par_iter().for_each(|(output, input, other)| {
            // A loop for each function, since one with a choice inside is not vectorised.
            macro_rules! each {
                ($x:ident => $function:expr) => {
                    vectorized!(isa, {
                        for ((output, &$x), &other) in output.iter_mut().zip(input).zip(other) {
                            *output = combine($function, other);
                        }
                    })
                };
            }
            const TANH_SCALE: f32 = 1.595_769_2;
            match self {
                Self::Gelu => each!(x => gelu(x)),
                Self::GeluTanh => {
                    each!(x => self_gated(x, TANH_SCALE * x * (1.0 + 0.044_715 * x * x), TANH_SCALE * (1.0 + 0.134_145 * x * x)))
                }
                Self::Relu => each!(x => (math::max(0.0, x), f32::from(x > 0.0))),
                Self::Swish => each!(x => self_gated(x, x, 1.0)),
            }
        });
        output
    }
}
