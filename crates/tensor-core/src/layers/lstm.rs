//! A bidirectional LSTM layer.

use candle_core::Tensor;

use super::linear::fan_in;
use crate::{Backend, Linear, Params, Pass, Result};

/// One bidirectional LSTM layer over sequences that lie end to end.
pub struct BiLstm {
    input: Linear,
    recurrent: Tensor,
    backend: Backend,
}

impl BiLstm {
    /// A layer whose output rows hold `size` values for each direction.
    pub fn new(params: &Params, name: &str, inputs: usize, size: usize) -> Result<Self> {
        Ok(Self {
            input: Linear::new(params, &format!("{name}.input"), inputs, 8 * size)?,
            recurrent: params.get(
                &format!("{name}.recurrent"),
                &[2, size, 4 * size],
                fan_in(size),
            )?,
            backend: params.backend().clone(),
        })
    }

    /// The states at each row. `lengths` are those of the sequences.
    pub fn forward(&self, input: &Tensor, lengths: &[usize], pass: &mut Pass) -> Result<Tensor> {
        self.backend
            .bi_lstm(&self.input.forward(input, pass)?, &self.recurrent, lengths)
    }
}
