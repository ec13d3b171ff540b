//! Seeded dropout whose mask is never stored.

use rayon::prelude::*;

use crate::isa::vectorized;
use crate::{Isa, TASK_LEN};

/// A dropout mask: a stretch of one endless sequence of [noise](Self::noise), which starts where the
/// seed says. Any thread, and the backward pass, can compute any part of it, and a GPU can look it up.
#[derive(Clone, Copy, Debug)]
pub struct Dropout {
    rate: f32,
    start: usize,
}

impl Dropout {
    /// Keeps everything.
    pub const NONE: Dropout = Dropout {
        rate: 0.0,
        start: 0,
    };
    /// The noise repeats after this many places.
    pub const PERIOD: usize = 1 << 22;

    /// Zeroes the share `rate` of the elements and scales up the rest. `seed` should be random bits.
    pub fn new(rate: f32, seed: u64) -> Self {
        assert!(
            (0.0..1.0).contains(&rate),
            "dropout rate {rate} is not in [0, 1)"
        );
        Self {
            rate,
            start: seed as usize % Self::PERIOD,
        }
    }

    /// Whether this mask keeps everything.
    pub fn is_none(self) -> bool {
        self.rate == 0.0
    }

    /// An element is dropped if its noise is below this.
    pub fn rate(self) -> f32 {
        self.rate
    }

    /// The place in the noise of the first element.
    pub fn start(self) -> usize {
        self.start
    }

    /// The noise at a place: from 0 to 1.
    #[inline(always)]
    pub fn noise(place: u32) -> f32 {
        // MurmurHash3's finaliser.
        let mut hash = (place % Self::PERIOD as u32).wrapping_mul(0x9e37_79b1);
        hash = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
        hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
        (hash >> 8) as i32 as f32 / (1 << 24) as f32
    }

    /// The masked values. This is also its own backward pass.
    pub fn apply(self, isa: Isa, values: &[f32]) -> Vec<f32> {
        let mut output = values.to_vec();
        let tasks = output.par_chunks_mut(TASK_LEN).enumerate();
        tasks.for_each(|(task, values)| vectorized!(isa, self.mask(values, task * TASK_LEN)));
        output
    }

    /// Masks `values`, which start at position `first` of the whole.
    #[inline(always)]
    pub(crate) fn mask(self, values: &mut [f32], first: usize) {
        if self.is_none() {
            return;
        }
        let (kept, mut place) = (1.0 / (1.0 - self.rate), (self.start + first) as u32);
        for value in values {
            *value *= if Self::noise(place) < self.rate {
                0.0
            } else {
                kept
            };
            place = place.wrapping_add(1);
        }
    }
}
