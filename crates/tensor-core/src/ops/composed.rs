//! The operations on any device, made of candle's differentiable ones.

use candle_core::{D, DType, Result, Tensor};
use cpu_kernels::{Dropout, Isa, RowMix};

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
    qkv: &Tensor,
    lengths: &[usize],
    heads: usize,
    dropout: Dropout,
) -> Result<Tensor> {
    let size = qkv.dim(1)? / 3 / heads;
    let weight_count = lengths.iter().map(|length| heads * length * length).sum();
    let mask = (!dropout.is_none())
        .then(|| mask(dropout, weight_count, qkv))
        .transpose()?;
    let (mut first_row, mut first_weight) = (0, 0);
    let mut outputs = Vec::new();
    for &length in lengths {
        let parts = qkv
            .narrow(0, first_row, length)?
            .reshape((length, 3, heads, size))?
            .permute((1, 2, 0, 3))?
            .contiguous()?;
        let scores = (parts.get(0)?.matmul(&parts.get(1)?.t()?)? / (size as f64).sqrt())?;
        let raised = scores
            .broadcast_sub(&scores.max_keepdim(D::Minus1)?.detach())?
            .exp()?;
        let mut weights = raised.broadcast_div(&raised.sum_keepdim(D::Minus1)?)?;
        if let Some(mask) = &mask {
            weights = (&weights
                * mask
                    .narrow(0, first_weight, weights.elem_count())?
                    .reshape(weights.shape())?)?;
        }
        outputs.push(
            weights
                .matmul(&parts.get(2)?)?
                .transpose(0, 1)?
                .reshape((length, heads * size))?,
        );
        first_row += length;
        first_weight += weights.elem_count();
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
