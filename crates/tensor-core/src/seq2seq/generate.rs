//! Decoding many requests together. Each thread keeps its batch full: as outputs finish, it takes
//! on new requests, so the weights are never read for the sake of a few long outputs.

use std::sync::{Mutex, PoisonError};

use candle_core::{Device, Tensor};
use cpu_kernels::{CachedAttention, Isa, Matrix};
use rayon::prelude::*;

use super::search::Search;
use super::transformer::{Attend, Stack, Transformer};
use super::{Decoding, Generated, Grammar, Request};
use crate::ops::bridge::with_slices;
use crate::{Pass, Result};

/// The most rows that a thread decodes at once.
const BATCH_ROWS: usize = 120;
/// The most source tokens encoded at once.
const ENCODED_TOKENS: usize = 1024;

/// A request being decoded.
struct Job {
    index: usize,
    /// For each layer, the keys and values of the source, which all of its rows share.
    memory: Vec<Vec<f32>>,
    search: Search,
}

pub(super) fn generate(
    model: &Transformer,
    requests: &[Request],
    decoding: Decoding,
    grammar: Option<Grammar>,
) -> Result<Vec<Vec<Generated>>> {
    let mut waiting: Vec<usize> = (0..requests.len()).collect();
    // Taken from the end: the longest first, so that short ones fill the last batches.
    waiting.sort_by_key(|&index| requests[index].ids.len());
    let threads = if model.backend.is_fused() {
        rayon::current_num_threads()
    } else {
        1
    };
    let worker = Worker {
        model,
        requests,
        decoding,
        grammar,
        jobs: (BATCH_ROWS / decoding.rows())
            .min(requests.len().div_ceil(threads))
            .max(1),
        bias: model.decoder.bias.of_last_query(model.config.positions)?,
        waiting: Mutex::new(waiting),
    };
    let finished = (0..threads)
        .into_par_iter()
        .map(|_| worker.run())
        .collect::<Result<Vec<_>>>()?;
    let mut outputs: Vec<_> = finished.into_iter().flatten().collect();
    outputs.sort_by_key(|&(index, _)| index);
    Ok(outputs.into_iter().map(|(_, outputs)| outputs).collect())
}

/// What the threads share.
struct Worker<'a> {
    model: &'a Transformer,
    requests: &'a [Request<'a>],
    decoding: Decoding,
    grammar: Option<Grammar<'a>>,
    /// The most requests in a thread's batch.
    jobs: usize,
    bias: Option<Vec<f32>>,
    waiting: Mutex<Vec<usize>>,
}

impl Worker<'_> {
    fn run(&self) -> Result<Vec<(usize, Vec<Generated>)>> {
        let (mut jobs, mut finished) = (Vec::new(), Vec::new());
        loop {
            // In groups, since the encoder too needs many rows to be fast.
            if 4 * jobs.len() <= 3 * self.jobs {
                while self.admit(&mut jobs)? {}
            }
            if jobs.is_empty() {
                return Ok(finished);
            }
            self.step(&mut jobs)?;
            let done = jobs.extract_if(.., |job| job.search.rows.is_empty());
            finished.extend(done.map(|job| (job.index, job.search.into_outputs())));
        }
    }

    /// Encodes some waiting requests into `jobs`; returns whether there were any, and room for them.
    fn admit(&self, jobs: &mut Vec<Job>) -> Result<bool> {
        let (mut taken, mut tokens) = (Vec::new(), 0);
        while jobs.len() + taken.len() < self.jobs
            && tokens < ENCODED_TOKENS
            && let Some(index) = self
                .waiting
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .pop()
        {
            tokens += self.requests[index].ids.len();
            taken.push(index);
        }
        if taken.is_empty() {
            return Ok(false);
        }
        let memory = self.model.encode(
            taken.iter().map(|&index| self.requests[index].ids),
            &mut Pass::inference(),
        )?;
        let mut first = 0;
        for (index, length) in taken.into_iter().zip(memory.lengths) {
            let own = |all: &Tensor| all.narrow(0, first, length)?.flatten_all()?.to_vec1();
            let memory = memory
                .keys_values
                .iter()
                .map(own)
                .collect::<candle_core::Result<_>>()?;
            jobs.push(Job {
                index,
                memory,
                search: Search::new(&self.requests[index], self.decoding, &self.model.config),
            });
            first += length;
        }
        Ok(true)
    }

    fn step(&self, jobs: &mut [Job]) -> Result<()> {
        let (model, pass) = (self.model, &mut Pass::inference());
        let rows = jobs.iter().flat_map(|job| &job.search.rows);
        let tokens: Vec<_> = rows
            .map(|row| {
                (
                    row.ids.len(),
                    row.ids.last().copied().unwrap_or(model.config.start),
                )
            })
            .collect();
        let mut cached = Cached {
            stack: &model.decoder,
            bias: self.bias.as_deref(),
            jobs,
        };
        let logits = model.logits(
            &model.run(&model.decoder, &tokens, &mut cached, pass)?,
            pass,
        )?;
        Ok(with_slices(
            [&logits.to_device(&Device::Cpu)?],
            |[mut logits]| {
                for job in jobs {
                    let (own, rest) =
                        logits.split_at(job.search.rows.len() * model.config.vocabulary);
                    job.search.advance(own, self.grammar);
                    logits = rest;
                }
            },
        )?)
    }
}

/// Attention for one new token of each row. The caches are on the host, whatever the device.
struct Cached<'a> {
    stack: &'a Stack,
    bias: Option<&'a [f32]>,
    jobs: &'a mut [Job],
}

impl Cached<'_> {
    fn attend(
        &self,
        queries: &Tensor,
        caches: Vec<&[f32]>,
        bias: Option<&[f32]>,
    ) -> Result<Tensor> {
        let (width, heads) = (queries.dim(1)?, self.stack.bias.heads);
        let mut output = vec![0.0; queries.elem_count()];
        with_slices([&queries.to_device(&Device::Cpu)?], |[queries]| {
            for ((output, query), cache) in output
                .chunks_mut(width)
                .zip(queries.chunks(width))
                .zip(caches)
            {
                let keys_values = Matrix::new(cache, cache.len() / (2 * width), 2 * width);
                let bias = bias.map(|bias| &bias[bias.len() - keys_values.rows() * heads..]);
                CachedAttention {
                    keys_values,
                    heads,
                    scale: self.stack.scale,
                    bias,
                }
                .attend(Isa::best(), query, output);
            }
        })?;
        Ok(Tensor::from_vec(output, queries.shape(), queries.device())?)
    }
}

impl Attend for Cached<'_> {
    fn own(
        &mut self,
        layer: usize,
        queries: &Tensor,
        keys_values: &Tensor,
        _: &mut Pass,
    ) -> Result<Tensor> {
        let (rows, width) = (
            self.jobs.iter_mut().flat_map(|job| &mut job.search.rows),
            keys_values.dim(1)?,
        );
        with_slices([&keys_values.to_device(&Device::Cpu)?], |[new]| {
            rows.zip(new.chunks(width))
                .for_each(|(row, new)| row.cache[layer].extend_from_slice(new));
        })?;
        let caches = self
            .jobs
            .iter()
            .flat_map(|job| &job.search.rows)
            .map(|row| &row.cache[layer][..]);
        self.attend(queries, caches.collect(), self.bias)
    }

    fn cross(&mut self, layer: usize, queries: &Tensor, _: &mut Pass) -> Result<Tensor> {
        let caches = self
            .jobs
            .iter()
            .flat_map(|job| job.search.rows.iter().map(|_| &job.memory[layer][..]));
        self.attend(queries, caches.collect(), None)
    }
}
