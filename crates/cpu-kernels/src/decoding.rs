//! What a decoder does with the scores of a vocabulary.

use crate::isa::vectorized;
use crate::{Isa, math};

/// Values summed at once in the search for a sampled token.
const SEARCH_BLOCK: usize = 256;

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

/// Replaces scores by the gradient of `answer`'s negative log-likelihood under their softmax, times `factor`.
pub fn cross_entropy_gradient(isa: Isa, scores: &mut [f32], answer: usize, factor: f32) {
    vectorized!(isa, {
        let total = math::exponentiate(scores, 1.0);
        math::scale(scores, factor / total);
    });
    scores[answer] -= factor;
}

/// The negative log-likelihood of `answer` under the softmax of `scores`.
pub fn cross_entropy(isa: Isa, scores: &[f32], answer: usize) -> f32 {
    vectorized!(
        isa,
        math::largest(scores) - scores[answer] + math::exponentiate(&mut scores.to_vec(), 1.0).ln()
    )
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
