//! Cross-entropy over choices that may each have a different number of options.

use std::ops::Range;

use candle_core::Tensor;

use crate::Result;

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

/// The mean negative log-likelihood of the answers, under a softmax within each choice.
pub fn cross_entropy(scores: &Tensor, choices: &[Choice]) -> Result<Tensor> {
    let scores = scores.flatten_all()?;
    let values = scores.to_vec1::<f32>()?;
    let share = (choices.len() as f32).recip();
    let (mut loss, mut gradient) = (0.0, vec![0.0f32; values.len()]);
    for Choice { options, answer } in choices {
        let (values, gradient) = (&values[options.clone()], &mut gradient[options.clone()]);
        let largest = values.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let log_total = largest
            + values
                .iter()
                .map(|value| (value - largest).exp())
                .sum::<f32>()
                .ln();
        loss += f64::from(share * (log_total - values[*answer]));
        for (gradient, value) in gradient.iter_mut().zip(values) {
            *gradient += share * (value - log_total).exp();
        }
        gradient[*answer] -= share;
    }
    Ok((with_gradient(&scores, gradient)? + loss)?)
}

/// Zero, with this gradient for `input`. Add to it a loss whose value and gradient the host computed.
pub fn with_gradient(input: &Tensor, gradient: Vec<f32>) -> Result<Tensor> {
    let gradient = Tensor::from_vec(gradient, input.shape(), input.device())?;
    Ok(((input - input.detach())? * gradient)?.sum_all()?)
}
