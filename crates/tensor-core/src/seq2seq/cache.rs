//! What the rows of a batch have read so far: in slices for a CPU's kernels, or in tensors on a GPU.

use std::ops::Range;
use std::rc::Rc;

use candle_core::{Device, Tensor};
use cpu_kernels::{CachedAttention, Isa, KeyValueCache};

use super::positions::StepBias;
use super::transformer::{Attend, Memory, Transformer};
use crate::ops::bridge::with_slices;
use crate::ops::padding::{PaddedAttention, Padding};
use crate::{Pass, Result};

/// Attention for one new token of each row.
pub(super) trait Cache<'a>: Attend {
    /// The most rows to decode at once.
    const ROWS: usize;
    /// Whether new rows can join while others are still being written.
    const REFILLS: bool;

    fn new(model: &'a Transformer, bias: &'a StepBias) -> Self;

    /// Appends `rows` empty rows for each source.
    fn admit(&mut self, memory: Memory, rows: usize) -> Result<()>;

    /// Replaces the rows by those at these positions.
    fn keep(&mut self, parents: &[usize]);
}

/// The `rows` at `parents`. Only one that is wanted again is cloned.
fn select<T: Clone>(rows: Vec<T>, parents: &[usize]) -> Vec<T> {
    let mut uses = vec![0; rows.len()];
    parents.iter().for_each(|&parent| uses[parent] += 1);
    let mut rows: Vec<Option<T>> = rows.into_iter().map(Some).collect();
    let take = |&parent: &usize| {
        uses[parent] -= 1;
        match uses[parent] {
            0 => rows[parent].take(),
            _ => rows[parent].clone(),
        }
    };
    parents.iter().filter_map(take).collect()
}

pub(super) struct HostCache<'a> {
    model: &'a Transformer,
    bias: &'a StepBias,
    rows: Vec<HostRow>,
}

/// Each has a cache for every layer.
#[derive(Clone)]
struct HostRow {
    own: Vec<KeyValueCache>,
    source: Rc<[KeyValueCache]>,
}

impl<'a> Cache<'a> for HostCache<'a> {
    const ROWS: usize = 120;
    const REFILLS: bool = true;

    fn new(model: &'a Transformer, bias: &'a StepBias) -> Self {
        Self {
            model,
            bias,
            rows: Vec::new(),
        }
    }

    fn admit(&mut self, memory: Memory, rows: usize) -> Result<()> {
        let size = self.model.config.decoder;
        let empty = KeyValueCache::new(size.heads * size.head_size, self.model.backend.precision());
        let mut first = 0;
        for length in memory.lengths {
            let of_layer = |all: &Tensor| {
                let mut cache = empty.clone();
                with_slices([&all.narrow(0, first, length)?], |[own]| cache.extend(own))?;
                Ok(cache)
            };
            let row = HostRow {
                own: vec![empty.clone(); memory.keys_values.len()],
                source: memory
                    .keys_values
                    .iter()
                    .map(of_layer)
                    .collect::<Result<_>>()?,
            };
            self.rows.extend(std::iter::repeat_n(row, rows));
            first += length;
        }
        Ok(())
    }

    fn keep(&mut self, parents: &[usize]) {
        self.rows = select(std::mem::take(&mut self.rows), parents);
    }
}

impl HostCache<'_> {
    fn attend(&self, queries: &Tensor, is_own: bool, layer: usize) -> Result<Tensor> {
        let (width, stack) = (queries.dim(1)?, &self.model.decoder);
        let mut output = vec![0.0; queries.elem_count()];
        with_slices([queries], |[queries]| {
            let parts = output.chunks_mut(width).zip(queries.chunks(width));
            for ((output, query), row) in parts.zip(&self.rows) {
                let cache = if is_own {
                    &row.own[layer]
                } else {
                    &row.source[layer]
                };
                let attention = CachedAttention {
                    cache,
                    heads: stack.bias.heads,
                    scale: stack.scale,
                    bias: is_own.then(|| self.bias.of(cache.tokens())).flatten(),
                };
                attention.attend(Isa::best(), query, output);
            }
        })?;
        Ok(Tensor::from_vec(output, queries.shape(), &Device::Cpu)?)
    }
}

impl Attend for HostCache<'_> {
    fn own(
        &mut self,
        layer: usize,
        queries: &Tensor,
        keys_values: &Tensor,
        _: &mut Pass,
    ) -> Result<Tensor> {
        let width = keys_values.dim(1)?;
        with_slices([keys_values], |[new]| {
            for (row, new) in self.rows.iter_mut().zip(new.chunks(width)) {
                row.own[layer].extend(new);
            }
        })?;
        self.attend(queries, true, layer)
    }

    fn cross(&mut self, layer: usize, queries: &Tensor, _: &mut Pass) -> Result<Tensor> {
        self.attend(queries, false, layer)
    }
}

/// Each layer's keys and values only grow, and a row lists its own among them. So beams share their
/// past, and nothing comes back from the device.
pub(super) struct DeviceCache<'a> {
    model: &'a Transformer,
    bias: &'a StepBias,
    rows: Vec<DeviceRow>,
    own: Vec<Tensor>,
    sources: Vec<Tensor>,
}

#[derive(Clone)]
struct DeviceRow {
    own: Vec<usize>,
    source: Range<usize>,
}

impl<'a> Cache<'a> for DeviceCache<'a> {
    const ROWS: usize = 256;
    const REFILLS: bool = false;

    fn new(model: &'a Transformer, bias: &'a StepBias) -> Self {
        Self {
            model,
            bias,
            rows: Vec::new(),
            own: Vec::new(),
            sources: Vec::new(),
        }
    }

    fn admit(&mut self, memory: Memory, rows: usize) -> Result<()> {
        if self.rows.is_empty() {
            *self = Self::new(self.model, self.bias);
        }
        let mut first = row_count(&self.sources)?;
        for (layer, new) in memory.keys_values.iter().enumerate() {
            append(
                &mut self.sources,
                layer,
                new.to_dtype(self.model.backend.product_type())?,
            )?;
        }
        for length in memory.lengths {
            let row = DeviceRow {
                own: Vec::new(),
                source: first..first + length,
            };
            self.rows.extend(std::iter::repeat_n(row, rows));
            first += length;
        }
        Ok(())
    }

    fn keep(&mut self, parents: &[usize]) {
        self.rows = select(std::mem::take(&mut self.rows), parents);
    }
}

fn row_count(layers: &[Tensor]) -> Result<usize> {
    Ok(layers.first().map_or(Ok(0), |all| all.dim(0))?)
}

/// Layers are first given rows in their order.
fn append(layers: &mut Vec<Tensor>, layer: usize, new: Tensor) -> Result<()> {
    match layers.get_mut(layer) {
        Some(all) => *all = Tensor::cat(&[&*all, &new], 0)?,
        None => layers.push(new),
    }
    Ok(())
}

impl DeviceCache<'_> {
    fn attend(
        &self,
        queries: &Tensor,
        keys: &Padding,
        all: &Tensor,
        bias: Option<&Tensor>,
    ) -> Result<Tensor> {
        let Transformer {
            backend, decoder, ..
        } = self.model;
        let attention = PaddedAttention {
            queries: &Padding::consecutive(&vec![1; self.rows.len()], backend.device())?,
            keys,
            heads: decoder.bias.heads,
            scale: decoder.scale,
            dtype: backend.product_type(),
        };
        Ok(attention.attend(queries, all, bias, None)?)
    }
}

impl Attend for DeviceCache<'_> {
    fn own(
        &mut self,
        layer: usize,
        queries: &Tensor,
        keys_values: &Tensor,
        _: &mut Pass,
    ) -> Result<Tensor> {
        if layer == 0 {
            for (row, place) in self.rows.iter_mut().zip(row_count(&self.own)?..) {
                row.own.push(place);
            }
        }
        append(
            &mut self.own,
            layer,
            keys_values.to_dtype(self.model.backend.product_type())?,
        )?;
        let keys = Padding::new(
            self.rows.iter().map(|row| row.own.iter().copied()),
            queries.device(),
        )?;
        // All rows began together, so they are equally long.
        let (length, heads) = (self.rows[0].own.len(), self.model.decoder.bias.heads);
        let bias = self.bias.of(length).map(|bias| {
            Tensor::from_slice(bias, (length, 1, heads), queries.device())?
                .transpose(0, 2)?
                .broadcast_left(self.rows.len())
        });
        self.attend(queries, &keys, &self.own[layer], bias.transpose()?.as_ref())
    }

    fn cross(&mut self, layer: usize, queries: &Tensor, _: &mut Pass) -> Result<Tensor> {
        let keys = Padding::new(
            self.rows.iter().map(|row| row.source.clone()),
            queries.device(),
        )?;
        self.attend(queries, &keys, &self.sources[layer], None)
    }
}
