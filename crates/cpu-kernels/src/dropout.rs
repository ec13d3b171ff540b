//! Seeded dropout whose mask is never stored.

use rayon::prelude::*;

use crate::isa::vectorized;
use crate::{Isa, TASK_LEN};

/// A dropout mask. Whether an element is kept is a hash of the seed and its position, so any
/// thread, and the backward pass, can compute any part of it.
#[derive(Clone, Copy, Debug)]
pub struct Dropout {
    rate: f32,
    seed: u64,
}

impl Dropout {
    /// Keeps everything.
    pub const NONE: Dropout = Dropout { rate: 0.0, seed: 0 };

    /// Zeroes the share `rate` of the elements and scales up the rest. `seed` should be random bits.
    pub fn new(rate: f32, seed: u64) -> Self {
        assert!(
            (0.0..1.0).contains(&rate),
            "dropout rate {rate} is not in [0, 1)"
        );
        Self { rate, seed }
    }

    /// Whether this mask keeps everything.
    pub fn is_none(self) -> bool {
        self.rate == 0.0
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
        let threshold = (f64::from(self.rate) * 2f64.powi(32)) as u32;
        let kept = 1.0 / (1.0 - self.rate);
        let start = (first as u32).wrapping_add(self.seed as u32);
        let key = (self.seed >> 32) as u32;
        for (offset, value) in values.iter_mut().enumerate() {
            // MurmurHash3's finaliser.
            let mut hash = start.wrapping_add(offset as u32).wrapping_mul(0x9e37_79b1) ^ key;
            hash = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
            hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
            *value *= if hash < threshold { 0.0 } else { kept };
        }
    }
}
