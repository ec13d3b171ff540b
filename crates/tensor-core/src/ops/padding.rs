//! Attention for GPUs: all sequences padded to one length, and multiplied as one batch.

use std::ops::Range;

use candle_core::{D, DType, Device, Result, Tensor};
use cpu_kernels::AttentionShape;

/// A score so low that its key gets no attention.
pub(crate) const FORBIDDEN: f32 = -1e9;

/// Sequences of a matrix's rows, as the rows of a rectangle.
pub(crate) struct Padding {
    /// The matrix's row for each place. Places past a sequence's end repeat row 0.
    rows: Tensor,
    lengths: Vec<usize>,
    longest: usize,
}

impl Padding {
    /// Each sequence lists its rows.
    pub(crate) fn new<S: ExactSizeIterator<Item = usize>>(
        sequences: impl Iterator<Item = S>,
        device: &Device,
    ) -> Result<Self> {
        let sequences: Vec<S> = sequences.collect();
        let lengths: Vec<usize> = sequences.iter().map(S::len).collect();
        let longest = lengths.iter().copied().max().unwrap_or(0);
        let padded = |rows: S| rows.chain(std::iter::repeat(0)).take(longest);
        let rows = sequences.into_iter().flat_map(padded).map(|row| row as u32);
        Ok(Self {
            rows: Tensor::from_iter(rows, device)?,
            lengths,
            longest,
        })
    }

    /// For sequences that lie end to end.
    pub(crate) fn consecutive(lengths: &[usize], device: &Device) -> Result<Self> {
        let mut end = 0;
        let next = |&length: &usize| {
            end += length;
            end - length..end
        };
        Self::new(lengths.iter().map(next), device)
    }

    /// The rows of `matrix`, by sequence and place.
    pub(crate) fn gather(&self, matrix: &Tensor) -> Result<Tensor> {
        let rows = matrix.contiguous()?.index_select(&self.rows, 0)?;
        rows.reshape((self.lengths.len(), self.longest, matrix.dim(1)?))
    }

    /// By sequence and place: 0, or [`FORBIDDEN`] past the sequence's end.
    pub(crate) fn mask(&self) -> Result<Tensor> {
        let row = |&length: &usize| {
            (0..self.longest).map(move |place| if place < length { 0.0 } else { FORBIDDEN })
        };
        Tensor::from_iter(self.lengths.iter().flat_map(row), self.rows.device())?
            .reshape((self.lengths.len(), self.longest))
    }

    /// Undoes [`gather`](Self::gather).
    fn scatter(&self, padded: &Tensor) -> Result<Tensor> {
        let own =
            |(index, length): (usize, &usize)| index * self.longest..index * self.longest + length;
        let places = self.lengths.iter().enumerate().flat_map(own);
        let places = Tensor::from_iter(places.map(|place| place as u32), padded.device())?;
        padded.flatten_to(1)?.index_select(&places, 0)
    }
}

/// Attention from each sequence of queries to its keys.
pub(crate) struct PaddedAttention<'a> {
    pub queries: &'a Padding,
    pub keys: &'a Padding,
    pub heads: usize,
    pub scale: f32,
    /// The type of the products.
    pub dtype: DType,
}

impl PaddedAttention<'_> {
    /// A row for each query. `bias` is added to the scores and `kept` multiplies the weights; both
    /// go by sequence, head, query and key.
    pub(crate) fn attend(
        &self,
        queries: &Tensor,
        keys_values: &Tensor,
        bias: Option<&Tensor>,
        kept: Option<&Tensor>,
    ) -> Result<Tensor> {
        let (count, width) = (self.keys.lengths.len(), queries.dim(1)?);
        let by_head = |rows: Tensor| {
            let shape = (count, rows.dim(1)?, self.heads, width / self.heads);
            rows.reshape(shape)?.transpose(1, 2)?.contiguous()
        };
        let queries = by_head(self.queries.gather(&queries.to_dtype(self.dtype)?)?)?;
        let keys_values = self.keys.gather(&keys_values.to_dtype(self.dtype)?)?;
        let half = |half: usize| by_head(keys_values.narrow(2, half * width, width)?);
        let products = queries.matmul(&half(0)?.t()?)?.to_dtype(DType::F32)?;
        let mut scores = (products * f64::from(self.scale))?.broadcast_add(
            &self
                .keys
                .mask()?
                .reshape((count, 1, 1, self.keys.longest))?,
        )?;
        if let Some(bias) = bias {
            scores = (scores + bias)?;
        }
        let mut weights = softmax(&scores)?;
        if let Some(kept) = kept {
            weights = (weights * kept)?;
        }
        let attended = weights.to_dtype(self.dtype)?.matmul(&half(1)?)?;
        let attended = attended.transpose(1, 2)?.flatten_from(2)?;
        self.queries.scatter(&attended)?.to_dtype(DType::F32)
    }

    /// Pads a tensor that has an element for each of `shape`'s scores.
    pub(super) fn pad_scores(&self, scores: &Tensor, shape: &AttentionShape) -> Result<Tensor> {
        let scores = scores.flatten_all()?;
        let pad = |((range, &queries), &keys): ((Range<usize>, &usize), &usize)| {
            scores
                .narrow(0, range.start, range.len())?
                .reshape((self.heads, queries, keys))?
                .pad_with_zeros(1, 0, self.queries.longest - queries)?
                .pad_with_zeros(2, 0, self.keys.longest - keys)
        };
        let sizes = shape
            .score_ranges()
            .into_iter()
            .zip(&shape.query_lengths)
            .zip(&shape.key_lengths);
        Tensor::stack(&sizes.map(pad).collect::<Result<Vec<_>>>()?, 0)
    }
}

fn softmax(scores: &Tensor) -> Result<Tensor> {
    if scores.track_op() {
        return candle_nn::ops::softmax(scores, D::Minus1);
    }
    candle_nn::ops::softmax_last_dim(scores)
}
