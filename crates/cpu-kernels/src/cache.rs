//! The keys and values that a decoder has seen, and one query's attention to them.

use crate::isa::vectorized;
use crate::{Isa, Precision, math};

/// Products of a query and a key that are added up side by side.
const LANES: usize = 8;

/// The keys and values of one sequence in one layer. A step of decoding reads those of a whole
/// batch from memory, so below f32 they are kept in bf16.
#[derive(Clone, Debug)]
pub struct KeyValueCache {
    /// For each token: the keys and then the values in f32, or each key above its value in bf16.
    words: Vec<u32>,
    width: usize,
    exact: bool,
}

impl KeyValueCache {
    /// An empty cache for keys of `width` values.
    pub fn new(width: usize, precision: Precision) -> Self {
        Self {
            words: Vec::new(),
            width,
            exact: precision == Precision::F32,
        }
    }

    /// The number of tokens.
    pub fn tokens(&self) -> usize {
        self.words.len() / self.token_words()
    }

    fn token_words(&self) -> usize {
        self.width << usize::from(self.exact)
    }

    /// Appends rows that each hold a token's key and then its value.
    pub fn extend(&mut self, rows: &[f32]) {
        assert_eq!(rows.len() % (2 * self.width), 0);
        if self.exact {
            return self.words.extend_from_slice(bytemuck::cast_slice(rows));
        }
        self.words.reserve(rows.len() / 2);
        for row in rows.chunks_exact(2 * self.width) {
            let pair = |(&key, &value)| math::to_bf16(key) << 16 | math::to_bf16(value);
            self.words
                .extend(row.iter().zip(&row[self.width..]).map(pair));
        }
    }
}

/// The attention of one query, which has no product large enough to be worth packing.
#[derive(Clone, Copy, Debug)]
pub struct CachedAttention<'a> {
    /// The earlier tokens; at least one.
    pub cache: &'a KeyValueCache,
    /// The number of heads.
    pub heads: usize,
    /// Multiplies each product of the query and a key.
    pub scale: f32,
    /// Added to the scaled scores: by key, then head.
    pub bias: Option<&'a [f32]>,
}

impl CachedAttention<'_> {
    /// Adds the attended values to `output`, which is as long as `query`.
    pub fn attend(&self, isa: Isa, query: &[f32], output: &mut [f32]) {
        assert_eq!([query.len(), output.len()], [self.cache.width; 2]);
        let upper = |word: u32| f32::from_bits(word & 0xffff_0000);
        let lower = |word: u32| f32::from_bits(word << 16);
        // Nearly every model has heads of 64, and a constant size unrolls the loops.
        vectorized!(
            isa,
            match (self.cache.exact, query.len() / self.heads) {
                (false, 64) => self.attend_as(query, output, 64, upper, lower),
                (false, size) => self.attend_as(query, output, size, upper, lower),
                (true, size) => self.attend_as(query, output, size, f32::from_bits, f32::from_bits),
            }
        )
    }

    #[inline(always)]
    fn attend_as(
        &self,
        query: &[f32],
        output: &mut [f32],
        size: usize,
        key_of: impl Fn(u32) -> f32,
        value_of: impl Fn(u32) -> f32,
    ) {
        let (cache, heads) = (self.cache, self.heads);
        let (keys, tokens) = (
            cache.tokens(),
            cache.words.chunks_exact(cache.token_words()),
        );
        let mut lanes = vec![[0.0; LANES]; keys * heads];
        for (token, lanes) in tokens.clone().zip(lanes.chunks_exact_mut(heads)) {
            for ((query, key), lanes) in query
                .chunks_exact(size)
                .zip(token.chunks_exact(size))
                .zip(lanes)
            {
                let ((query, query_rest), (key, key_rest)) =
                    (query.as_chunks::<LANES>(), key.as_chunks::<LANES>());
                let mut sums = [0.0; LANES];
                for (query, key) in query.iter().zip(key) {
                    for lane in 0..LANES {
                        sums[lane] += query[lane] * key_of(key[lane]);
                    }
                }
                *lanes = sums;
                for (query, &key) in query_rest.iter().zip(key_rest) {
                    lanes[0] += query * key_of(key);
                }
            }
        }
        // Padded, so that the softmax has no odd end to do one by one.
        let stride = keys.next_multiple_of(2 * LANES);
        let mut weights = vec![f32::MIN; heads * stride];
        for (key, lanes) in lanes.chunks_exact(heads).enumerate() {
            for (head, [a, b, c, d, e, f, g, h]) in lanes.iter().enumerate() {
                let product = ((a + e) + (c + g)) + ((b + f) + (d + h));
                let bias = self.bias.map_or(0.0, |bias| bias[key * heads + head]);
                weights[head * stride + key] = product * self.scale + bias;
            }
        }
        for weights in weights.chunks_exact_mut(stride) {
            math::softmax(weights);
        }
        let first_value = cache.token_words() - cache.width;
        for (key, token) in tokens.enumerate() {
            let values = token[first_value..].chunks_exact(size);
            for (head, (output, value)) in output.chunks_exact_mut(size).zip(values).enumerate() {
                let weight = weights[head * stride + key];
                for (output, &value) in output.iter_mut().zip(value) {
                    *output += weight * value_of(value);
                }
            }
        }
    }
}
