//! What a decoder does for each token that it writes: attend to its cache, and choose.

use crate::isa::vectorized;
use crate::{Isa, Matrix, math};

/// Values summed at once in the search for a sampled token.
const SEARCH_BLOCK: usize = 256;

/// The attention of one query, which has no product large enough to be worth packing.
#[derive(Clone, Copy, Debug)]
pub struct CachedAttention<'a> {
    /// A row for each earlier token: its key, then its value.
    pub keys_values: Matrix<'a>,
    /// The number of heads.
    pub heads: usize,
    /// Multiplies each product of the query and a key.
    pub scale: f32,
    /// Added to the scaled scores: by key, then head.
    pub bias: Option<&'a [f32]>,
}

impl CachedAttention<'_> {
    /// Adds the attended values to `output`, which is as long as `query`.
    pub fn attend(&self, isa: Isa, query: &[f32], output: &mut [f32]) {
        let (keys, width) = (self.keys_values.rows(), query.len());
        assert_eq!((self.keys_values.cols(), output.len()), (2 * width, width));
        let size = width / self.heads;
        let mut weights = vec![0.0; self.heads * keys];
        vectorized!(isa, {
            for key in 0..keys {
                let heads = query
                    .chunks_exact(size)
                    .zip(self.keys_values.row(key).chunks_exact(size));
                for (head, (query, cached)) in heads.enumerate() {
                    let bias = self.bias.map_or(0.0, |bias| bias[key * self.heads + head]);
                    weights[head * keys + key] = math::dot(query, cached) * self.scale + bias;
                }
            }
            for weights in weights.chunks_exact_mut(keys) {
                math::softmax(weights);
            }
            for key in 0..keys {
                let heads = output
                    .chunks_exact_mut(size)
                    .zip(self.keys_values.row(key)[width..].chunks_exact(size));
                for (head, (output, value)) in heads.enumerate() {
                    math::add_scaled(output, weights[head * keys + key], value);
                }
            }
        });
    }
}

/// The position of the highest score; the first on a tie.
pub fn argmax(isa: Isa, scores: &[f32]) -> usize {
    vectorized!(isa, {
        let (mut highest, mut first) = (f32::NEG_INFINITY, 0);
        for (index, block) in scores.chunks(SEARCH_BLOCK).enumerate() {
            let largest = math::largest(block);
            if largest > highest {
                (highest, first) = (largest, index * SEARCH_BLOCK);
            }
        }
        first
            + scores[first..]
                .iter()
                .position(|&score| score == highest)
                .unwrap_or(0)
    })
}

/// Replaces scores by their softmax.
pub fn softmax(isa: Isa, scores: &mut [f32]) {
    vectorized!(isa, math::softmax(scores));
}

/// Samples among the fewest likeliest tokens whose `probabilities` add up to `p`. `uniform` gives
/// random numbers from 0 to 1.
///
/// Nothing is sorted. A token is drawn from the whole distribution, and drawn again if the likelier
/// ones already reach `p`; that takes at most `1 / p` draws on average.
pub fn sample_top_p(
    isa: Isa,
    probabilities: &[f32],
    p: f32,
    mut uniform: impl FnMut() -> f32,
) -> usize {
    vectorized!(isa, {
        // With a tiny `p`, the draws that follow a refusal stay among the likelier tokens.
        let (mut floor, mut total) = (0.0, math::sum_above(probabilities, 0.0));
        loop {
            let token = draw(probabilities, floor, uniform() * total);
            let likelier = math::sum_above(probabilities, probabilities[token]);
            if likelier < p || likelier == 0.0 || likelier.is_nan() {
                return token;
            }
            (floor, total) = (probabilities[token], likelier);
        }
    })
}

/// The token at which the running sum of the probabilities above `floor` passes `target`.
#[inline(always)]
fn draw(probabilities: &[f32], floor: f32, mut target: f32) -> usize {
    let mut first = 0;
    for (index, block) in probabilities.chunks(SEARCH_BLOCK).enumerate() {
        let sum = math::sum_above(block, floor);
        if sum > 0.0 {
            first = index * SEARCH_BLOCK;
            if target < sum {
                break;
            }
            target -= sum;
        }
    }
    let mut token = first;
    for (offset, &probability) in probabilities[first..].iter().take(SEARCH_BLOCK).enumerate() {
        if probability > floor && target >= 0.0 {
            (token, target) = (first + offset, target - probability);
        }
    }
    token
}
