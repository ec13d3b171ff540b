//! What sets T5 and Marian apart, read from their two kinds of `config.json`.

use serde::Deserialize;

use super::positions::Buckets;
use crate::ops::Activation;
use crate::pretrained::check_choice;
use crate::{Error, Pretrained, Result};

#[derive(Clone, Copy, Debug)]
pub(super) enum Family {
    /// An RMS norm before each block, no biases, and positions as a bias on attention.
    T5 { buckets: Buckets, gated: bool },
    /// A layer norm after each block, and sinusoidal positions added to the embeddings.
    Marian,
}

/// The sizes of the encoder or of the decoder.
#[derive(Clone, Copy, Debug)]
pub(super) struct StackSize {
    pub layers: usize,
    pub heads: usize,
    pub head_size: usize,
    pub inner: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Config {
    pub family: Family,
    pub vocabulary: usize,
    pub width: usize,
    pub encoder: StackSize,
    pub decoder: StackSize,
    pub activation: Activation,
    pub epsilon: f32,
    /// The most tokens in a sequence.
    pub positions: usize,
    pub embedding_scale: f32,
    pub output_scale: f32,
    /// Whether the output layer is the embedding table, even if the checkpoint has a copy of it.
    pub tied: bool,
    pub start: u32,
    pub end: u32,
    /// Marian's padding token, which the original lacks: it is never written, and reading it
    /// trains nothing.
    pub padding: Option<u32>,
    pub dropout: f32,
    pub attention_dropout: f32,
    pub activation_dropout: f32,
}

/// Fields that older files leave out have the defaults of `transformers`.
#[derive(Deserialize)]
struct T5 {
    vocab_size: usize,
    d_model: usize,
    d_kv: usize,
    d_ff: usize,
    num_heads: usize,
    num_layers: usize,
    num_decoder_layers: Option<usize>,
    relative_attention_num_buckets: usize,
    relative_attention_max_distance: Option<usize>,
    feed_forward_proj: Option<String>,
    layer_norm_epsilon: f32,
    dropout_rate: f32,
    tie_word_embeddings: Option<bool>,
    scale_decoder_outputs: Option<bool>,
    decoder_start_token_id: Option<u32>,
    eos_token_id: Option<u32>,
}

#[derive(Deserialize)]
struct Marian {
    vocab_size: usize,
    d_model: usize,
    encoder_layers: usize,
    decoder_layers: usize,
    encoder_attention_heads: usize,
    decoder_attention_heads: usize,
    encoder_ffn_dim: usize,
    decoder_ffn_dim: usize,
    activation_function: String,
    max_position_embeddings: usize,
    scale_embedding: bool,
    share_encoder_decoder_embeddings: Option<bool>,
    pad_token_id: u32,
    decoder_start_token_id: u32,
    eos_token_id: u32,
    dropout: f32,
    attention_dropout: f32,
    activation_dropout: f32,
}

/// T5 has no limit of its own, but was trained on no more.
const T5_POSITIONS: usize = 512;
/// Above any real model's, and low enough for a table of positions to be computed at once.
const MOST_POSITIONS: usize = 1 << 16;

impl Config {
    pub(super) fn read(pretrained: &Pretrained) -> Result<Self> {
        let (_, path) = pretrained.config::<serde::de::IgnoredAny>()?;
        check_choice(
            &path,
            "model_type",
            pretrained.kind(),
            &["t5", "mt5", "marian"],
        )?;
        let config = if pretrained.kind() == "marian" {
            Self::marian(pretrained)
        } else {
            Self::t5(pretrained)
        }?;
        let stacks = [config.encoder, config.decoder];
        let sound = stacks
            .iter()
            .all(|stack| ![stack.layers, stack.heads, stack.head_size, stack.inner].contains(&0))
            && config.width > 0
            && (2..=MOST_POSITIONS).contains(&config.positions)
            && [config.start, config.end, config.padding.unwrap_or(0)]
                .iter()
                .all(|&id| (id as usize) < config.vocabulary)
            && [
                config.dropout,
                config.attention_dropout,
                config.activation_dropout,
            ]
            .iter()
            .all(|rate| (0.0..1.0).contains(rate))
            && !matches!(config.family, Family::T5 { buckets, .. } if !buckets.is_valid());
        if !sound {
            return Err(Error::damaged(&path)(
                "a size, a token id or a dropout rate is out of range",
            ));
        }
        Ok(config)
    }

    fn t5(pretrained: &Pretrained) -> Result<Self> {
        let (t5, path) = pretrained.config::<T5>()?;
        let is_mt5 = pretrained.kind() == "mt5";
        let feed_forward =
            t5.feed_forward_proj
                .as_deref()
                .unwrap_or(if is_mt5 { "gated-gelu" } else { "relu" });
        check_choice(
            &path,
            "feed_forward_proj",
            feed_forward,
            &["relu", "gated-gelu"],
        )?;
        let gated = feed_forward == "gated-gelu";
        // Only the original T5 has one table, and it scales its outputs to make up for that.
        let tied = !is_mt5
            && t5
                .scale_decoder_outputs
                .or(t5.tie_word_embeddings)
                .unwrap_or(true);
        let stack = |layers| StackSize {
            layers,
            heads: t5.num_heads,
            head_size: t5.d_kv,
            inner: t5.d_ff,
        };
        let buckets = Buckets {
            count: t5.relative_attention_num_buckets,
            reach: t5.relative_attention_max_distance.unwrap_or(128),
        };
        Ok(Self {
            family: Family::T5 { buckets, gated },
            vocabulary: t5.vocab_size,
            width: t5.d_model,
            encoder: stack(t5.num_layers),
            decoder: stack(t5.num_decoder_layers.unwrap_or(t5.num_layers)),
            activation: if gated {
                Activation::GeluTanh
            } else {
                Activation::Relu
            },
            epsilon: t5.layer_norm_epsilon,
            positions: T5_POSITIONS,
            embedding_scale: 1.0,
            output_scale: if tied {
                (t5.d_model as f32).sqrt().recip()
            } else {
                1.0
            },
            tied,
            start: t5.decoder_start_token_id.unwrap_or(0),
            end: t5.eos_token_id.unwrap_or(1),
            padding: None,
            dropout: t5.dropout_rate,
            attention_dropout: t5.dropout_rate,
            activation_dropout: t5.dropout_rate,
        })
    }

    fn marian(pretrained: &Pretrained) -> Result<Self> {
        let (marian, path) = pretrained.config::<Marian>()?;
        check_choice(
            &path,
            "activation_function",
            &marian.activation_function,
            &["swish", "silu", "relu", "gelu"],
        )?;
        let shared = marian
            .share_encoder_decoder_embeddings
            .unwrap_or(true)
            .to_string();
        check_choice(
            &path,
            "share_encoder_decoder_embeddings",
            &shared,
            &["true"],
        )?;
        let stack = |layers, heads, inner| StackSize {
            layers,
            heads,
            head_size: marian.d_model.checked_div(heads).unwrap_or(0),
            inner,
        };
        Ok(Self {
            family: Family::Marian,
            vocabulary: marian.vocab_size,
            width: marian.d_model,
            encoder: stack(
                marian.encoder_layers,
                marian.encoder_attention_heads,
                marian.encoder_ffn_dim,
            ),
            decoder: stack(
                marian.decoder_layers,
                marian.decoder_attention_heads,
                marian.decoder_ffn_dim,
            ),
            activation: match marian.activation_function.as_str() {
                "relu" => Activation::Relu,
                "gelu" => Activation::Gelu,
                _ => Activation::Swish,
            },
            epsilon: 1e-5,
            positions: marian.max_position_embeddings,
            embedding_scale: if marian.scale_embedding {
                (marian.d_model as f32).sqrt()
            } else {
                1.0
            },
            output_scale: 1.0,
            tied: true,
            start: marian.decoder_start_token_id,
            end: marian.eos_token_id,
            padding: Some(marian.pad_token_id),
            dropout: marian.dropout,
            attention_dropout: marian.attention_dropout,
            activation_dropout: marian.activation_dropout,
        })
    }

    pub(super) fn attention_scale(&self, stack: StackSize) -> f32 {
        match self.family {
            Family::T5 { .. } => 1.0,
            Family::Marian => (stack.head_size as f32).sqrt().recip(),
        }
    }
}
