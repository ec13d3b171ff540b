//! The operations on any device, made of candle's differentiable ones.

use candle_core::{D, DType, Result, Tensor};
use cpu_kernels::{Activation, AttentionShape, Dropout, Isa, RowMix};

/// The same mask as the fused operations use, so that a seed means the same on every device.
fn mask(dropout: Dropout, len: usize, like: &Tensor) -> Result<Tensor> {
    Tensor::from_vec(
        dropout.apply(Isa::best(), &vec![1.0; len]),
        len,
        like.device(),
    )
}

pub(super) fn dropout(input: &Tensor, dropout: Dropout) -> Result<Tensor> {
    if dropout.is_none() {
        return Ok(input.clone());
    }
    input * mask(dropout, input.elem_count(), input)?.reshape(input.shape())?
}

pub(super) fn attention(
    queries: &Tensor,
    keys_values: &Tensor,
    bias: Option<&Tensor>,
    shape: &AttentionShape,
) -> Result<Tensor> {
    let (width, scores) = (queries.dim(1)?, shape.score_ranges());
    let score_count = scores.last().map_or(0, |scores| scores.end);
    let mask = (!shape.dropout.is_none())
        .then(|| mask(shape.dropout, score_count, queries))
        .transpose()?;
    let (mut first_query, mut first_key, mut outputs) = (0, 0, Vec::new());
    for ((&rows, &keys), scores) in shape
        .query_lengths
        .iter()
        .zip(&shape.key_lengths)
        .zip(scores)
    {
        let by_head = |rows: Tensor| {
            rows.reshape((rows.dim(0)?, shape.heads, ()))?
                .transpose(0, 1)?
                .contiguous()
        };
        let half = |half: usize| {
            by_head(
                keys_values
                    .narrow(0, first_key, keys)?
                    .narrow(1, half * width, width)?,
            )
        };
        let own = |all: &Tensor| {
            all.flatten_all()?
                .narrow(0, scores.start, scores.len())?
                .reshape((shape.heads, rows, keys))
        };
        let mut sums = (by_head(queries.narrow(0, first_query, rows)?)?.matmul(&half(0)?.t()?)?
            * f64::from(shape.scale))?;
        if let Some(bias) = bias {
            sums = (sums + own(bias)?)?;
        }
        let raised = sums
            .broadcast_sub(&sums.max_keepdim(D::Minus1)?.detach())?
            .exp()?;
        let mut weights = raised.broadcast_div(&raised.sum_keepdim(D::Minus1)?)?;
        if let Some(mask) = &mask {
            weights = (weights * own(mask)?)?;
        }
        outputs.push(
            weights
                .matmul(&half(1)?)?
                .transpose(0, 1)?
                .reshape((rows, width))?,
        );
        (first_query, first_key) = (first_query + rows, first_key + keys);
    }
    Tensor::cat(&outputs, 0)
}

pub(super) fn add_norm(
    input: &Tensor,
    residual: &Tensor,
    affine: &Tensor,
    epsilon: f32,
    mask: Dropout,
) -> Result<Tensor> {
    let sum = (dropout(input, mask)? + residual)?;
    let centred = sum.broadcast_sub(&sum.mean_keepdim(1)?)?;
    let deviation = (centred.sqr()?.mean_keepdim(1)? + f64::from(epsilon))?.sqrt()?;
    let affine = affine.reshape((2, ()))?;
    centred
        .broadcast_div(&deviation)?
        .broadcast_mul(&affine.get(0)?)?
        .broadcast_add(&affine.get(1)?)
}

pub(super) fn rms_norm(input: &Tensor, gain: &Tensor, epsilon: f32) -> Result<Tensor> {
    input
        .broadcast_div(&(input.sqr()?.mean_keepdim(1)? + f64::from(epsilon))?.sqrt()?)?
        .broadcast_mul(gain)
}

pub(super) fn activate(input: &Tensor, activation: Activation) -> Result<Tensor> {
    match activation {
        Activation::Gelu => input.gelu_erf(),
        Activation::GeluTanh => input.gelu(),
        Activation::Relu => input.relu(),
        Activation::Swish => input.silu(),
    }
}

pub(super) fn mix_rows(table: &Tensor, mix: RowMix) -> Result<Tensor> {
    let (mut targets, mut sources, mut weights) = (Vec::new(), Vec::new(), Vec::new());
    for row in 0..mix.rows() {
        for &(source, weight) in mix.terms(row) {
            targets.push(row as u32);
            sources.push(source);
            weights.push(weight);
        }
    }
    let device = table.device();
    let terms = table
        .contiguous()?
        .index_select(&Tensor::new(sources, device)?, 0)?;
    let terms = terms.broadcast_mul(&Tensor::new(weights, device)?.unsqueeze(1)?)?;
    Tensor::zeros((mix.rows(), table.dim(1)?), DType::F32, device)?.index_add(
        &Tensor::new(targets, device)?,
        &terms,
        0,
    )
}

/// A step is a dozen tiny operations and lengthens the graph, which candle walks by recursion, so
/// the recurrence runs on the CPU whatever the device.
pub(super) fn bi_lstm(gates: &Tensor, recurrent: &Tensor, lengths: &[usize]) -> Result<Tensor> {
    let cpu = &candle_core::Device::Cpu;
    super::fused::bi_lstm(&gates.to_device(cpu)?, &recurrent.to_device(cpu)?, lengths)?
        .to_device(gates.device())
}
