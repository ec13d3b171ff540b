//! Decoding many requests together. On a CPU each thread keeps its batch full: as outputs finish, it
//! takes on new requests, so the weights are never read for the sake of a few long outputs.

use std::sync::{Mutex, PoisonError};

use candle_core::Device;
use rayon::prelude::*;

use super::cache::{Cache, DeviceCache, HostCache};
use super::positions::StepBias;
use super::search::Search;
use super::transformer::Transformer;
use super::{Decoding, Generated, Grammar, Request};
use crate::ops::bridge::with_slices;
use crate::{Pass, Result};

/// The most source tokens encoded at once. On a CPU, so few keep the activations in the cache.
const CPU_ENCODED_TOKENS: usize = 256;
const GPU_ENCODED_TOKENS: usize = 4096;

/// A request's position, and its search.
type Job = (usize, Search);

pub(super) fn generate(
    model: &Transformer,
    requests: &[Request],
    decoding: Decoding,
    grammar: Option<Grammar>,
) -> Result<Vec<Vec<Generated>>> {
    let mut waiting: Vec<usize> = (0..requests.len()).collect();
    // Taken from the end: the longest first, so that short ones fill the last batches.
    waiting.sort_by_key(|&index| requests[index].ids.len());
    let worker = Worker {
        model,
        requests,
        decoding,
        grammar,
        bias: model.decoder.bias.of_steps(model.config.positions)?,
        waiting: Mutex::new(waiting),
    };
    let mut finished: Vec<Job> = if model.backend.is_fused() {
        let threads = rayon::current_num_threads();
        let share = requests.len().div_ceil(threads);
        let run = |_| worker.run::<HostCache>(share, CPU_ENCODED_TOKENS);
        let finished: Result<Vec<_>> = (0..threads).into_par_iter().map(run).collect();
        finished?.into_iter().flatten().collect()
    } else {
        worker.run::<DeviceCache>(requests.len(), GPU_ENCODED_TOKENS)?
    };
    finished.sort_by_key(|&(index, _)| index);
    let outputs = finished
        .into_iter()
        .map(|(_, search)| search.into_outputs());
    Ok(outputs.collect())
}

/// What the threads share.
struct Worker<'a> {
    model: &'a Transformer,
    requests: &'a [Request<'a>],
    decoding: Decoding,
    grammar: Option<Grammar<'a>>,
    bias: StepBias,
    waiting: Mutex<Vec<usize>>,
}

impl Worker<'_> {
    /// Decodes until no request waits, at most `share` of them at once.
    fn run<'a, C: Cache<'a>>(&'a self, share: usize, encoded_tokens: usize) -> Result<Vec<Job>> {
        let room = (C::ROWS / self.decoding.rows()).min(share).max(1);
        let mut cache = C::new(self.model, &self.bias);
        let (mut jobs, mut finished) = (Vec::new(), Vec::new());
        loop {
            // In groups, since the encoder too needs many rows to be fast.
            if jobs.is_empty() || C::REFILLS && 4 * jobs.len() <= 3 * room {
                while let taken @ [_, ..] = &self.take(room - jobs.len(), encoded_tokens)[..] {
                    let sources = taken.iter().map(|&index| self.requests[index].ids);
                    let memory = self.model.encode(sources, &mut Pass::inference())?;
                    cache.admit(memory, self.decoding.outputs())?;
                    jobs.extend(taken.iter().map(|&index| {
                        (
                            index,
                            Search::new(&self.requests[index], self.decoding, &self.model.config),
                        )
                    }));
                }
            }
            if jobs.is_empty() {
                return Ok(finished);
            }
            self.step(&mut jobs, &mut cache)?;
            finished.extend(jobs.extract_if(.., |(_, search)| search.rows.is_empty()));
        }
    }

    /// Up to `count` waiting requests, until they have so many `tokens`.
    fn take(&self, count: usize, mut tokens: usize) -> Vec<usize> {
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let mut taken = Vec::new();
        while taken.len() < count
            && tokens > 0
            && let Some(index) = waiting.pop()
        {
            tokens = tokens.saturating_sub(self.requests[index].ids.len());
            taken.push(index);
        }
        taken
    }

    fn step<'a, C: Cache<'a>>(&self, jobs: &mut [Job], cache: &mut C) -> Result<()> {
        let (model, pass) = (self.model, &mut Pass::inference());
        let rows = jobs.iter().flat_map(|(_, search)| &search.rows);
        let tokens: Vec<_> = rows
            .map(|row| {
                (
                    row.ids.len(),
                    row.ids.last().copied().unwrap_or(model.config.start),
                )
            })
            .collect();
        let hidden = model.run(&model.decoder, &tokens, cache, pass)?;
        let logits = model.logits(&hidden, pass)?.to_device(&Device::Cpu)?;
        let vocabulary = model.config.vocabulary;
        let parents: Vec<usize> = with_slices([&logits], |[logits]| {
            let mut end = 0;
            let with_rows = jobs.iter_mut().map(|(_, search)| {
                end += search.rows.len();
                (end - search.rows.len()..end, search)
            });
            let searches = with_rows.collect::<Vec<_>>().into_par_iter();
            let parents = searches.flat_map_iter(|(rows, search)| {
                search.advance(
                    &logits[rows.start * vocabulary..rows.end * vocabulary],
                    self.grammar,
                );
                search.rows.iter().map(move |row| rows.start + row.parent)
            });
            parents.collect()
        })?;
        cache.keep(&parents);
        Ok(())
    }
}
