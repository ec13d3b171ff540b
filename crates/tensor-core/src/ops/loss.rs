//! Cross-entropy over choices that may each have a different number of options.

use std::ops::Range;

use candle_core::Tensor;
use cpu_kernels::Isa;
use rayon::prelude::*;

use super::bridge::operation;
use super::padding::Padding;
use crate::{Error, Result};

/// One decision among some of a tensor's scores.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The options' positions among the flattened scores.
    pub options: Range<usize>,
    /// The right option, counted from the first.
    pub answer: usize,
}

impl Choice {
    /// A choice for each row of a matrix with `classes` columns.
    pub fn by_row(classes: usize, answers: impl IntoIterator<Item = usize>) -> Vec<Self> {
        let choice = |(row, answer)| Self {
            options: row * classes..(row + 1) * classes,
            answer,
        };
        answers.into_iter().enumerate().map(choice).collect()
    }
}

/// The mean negative log-likelihood of the answers, under a softmax within each choice. Choices are
/// in order, and share no option.
pub fn cross_entropy(scores: &Tensor, choices: &[Choice]) -> Result<Tensor> {
    let mut end = 0;
    let fits = |Choice { options, answer }: &Choice| {
        std::mem::replace(&mut end, options.end) <= options.start && *answer < options.len()
    };
    if !choices.iter().all(fits) || end > scores.elem_count() {
        return Err(Error::Unsupported(
            "choices must be in order, among the scores, and hold their answers".into(),
        ));
    }
    Ok(match choices {
        [] => scores.sum_all()? * 0.0,
        _ if scores.device().is_cpu() => fused(scores, choices),
        _ => composed(scores, choices),
    }?)
}

fn fused(scores: &Tensor, choices: &[Choice]) -> candle_core::Result<Tensor> {
    let (count, kept) = (choices.len() as f32, choices.to_vec());
    let forward = |[scores]: [&[f32]; 1]| {
        let loss = |choice: &Choice| {
            cpu_kernels::cross_entropy(Isa::best(), &scores[choice.options.clone()], choice.answer)
        };
        let losses: Vec<f32> = choices.par_iter().map(loss).collect();
        vec![losses.iter().sum::<f32>() / count]
    };
    operation([scores], (), forward, move |pass| {
        let mut gradient = vec![0.0; pass.inputs[0].len()];
        let (mut rest, mut end) = (&mut gradient[..], 0);
        let own = |Choice { options, .. }: &Choice| {
            let with_gap = rest.split_off_mut(..options.end - end)?;
            with_gap.get_mut(options.start - std::mem::replace(&mut end, options.end)..)
        };
        let parts: Vec<&mut [f32]> = kept.iter().filter_map(own).collect();
        parts.into_par_iter().zip(&kept).for_each(|(part, choice)| {
            part.copy_from_slice(&pass.inputs[0][choice.options.clone()]);
            cpu_kernels::cross_entropy_gradient(
                Isa::best(),
                part,
                choice.answer,
                pass.gradient[0] / count,
            );
        });
        [gradient]
    })
}

fn composed(scores: &Tensor, choices: &[Choice]) -> candle_core::Result<Tensor> {
    let (width, device) = (choices[0].options.len(), scores.device());
    let is_matrix = scores.elem_count() == width * choices.len()
        && choices.iter().all(|choice| choice.options.len() == width);
    let rows = if is_matrix {
        scores.reshape((choices.len(), width))?
    } else {
        let padding = Padding::new(choices.iter().map(|choice| choice.options.clone()), device)?;
        (padding.gather(&scores.reshape(((), 1))?)?.squeeze(2)? + padding.mask()?)?
    };
    let answers = Tensor::from_iter(choices.iter().map(|choice| choice.answer as u32), device)?;
    candle_nn::loss::cross_entropy(&rows, &answers)
}

/// Zero, with this gradient for `input`. Add to it a loss whose value and gradient the host computed.
pub fn with_gradient(input: &Tensor, gradient: Vec<f32>) -> Result<Tensor> {
    let gradient = Tensor::from_vec(gradient, input.shape(), input.device())?;
    Ok(((input - input.detach())? * gradient)?.sum_all()?)
}

#[cfg(test)]
mod tests {
    use candle_core::{Device, Var};

    use super::*;

    #[test]
    fn the_two_forms_have_one_value_and_gradient() {
        let scores = Var::new(
            (0..12)
                .map(|at| 3.0 * (at as f32).sin())
                .collect::<Vec<_>>(),
            &Device::Cpu,
        )
        .unwrap();
        let ragged =
            [(0..3, 2), (3..4, 0), (6..11, 1)].map(|(options, answer)| Choice { options, answer });
        for choices in [Choice::by_row(4, [3, 0, 1]), ragged.into()] {
            let [first, second] = [fused, composed].map(|form| {
                let loss = (form(&scores, &choices).unwrap() * 2.0).unwrap();
                let mut values: Vec<f32> = loss
                    .backward()
                    .unwrap()
                    .get(&scores)
                    .unwrap()
                    .to_vec1()
                    .unwrap();
                values.push(loss.to_scalar().unwrap());
                values
            });
            assert!(
                first.iter().zip(&second).all(|(a, b)| (a - b).abs() < 1e-5),
                "{first:?} {second:?}"
            );
        }
    }
}
