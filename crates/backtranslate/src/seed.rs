//! Randomness that depends on what it is for, and not on what was drawn before.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

/// The generator for these texts. Batches, shards and order therefore cannot change a result.
pub(crate) fn rng_for(seed: u64, texts: &[&str]) -> ChaCha8Rng {
    let mut digest = Sha256::new_with_prefix(seed.to_le_bytes());
    for text in texts {
        digest.update((text.len() as u64).to_le_bytes());
        digest.update(text);
    }
    ChaCha8Rng::from_seed(digest.finalize().into())
}
