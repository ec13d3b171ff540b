//! An encoder's `config.json`.

use serde::Deserialize;

use super::deberta::DebertaConfig;
use crate::pretrained::check_choice;
use crate::{Error, Pretrained, Result};

/// The fields that matter here, with `transformers`' defaults.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    model_type: String,
    hidden_act: String,
    position_embedding_type: String,
    pad_token_id: Option<usize>,
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub intermediate_size: usize,
    pub max_position_embeddings: usize,
    type_vocab_size: Option<usize>,
    layer_norm_eps: Option<f32>,
    pub hidden_dropout_prob: f32,
    pub attention_probs_dropout_prob: f32,
    #[serde(skip)]
    pub deberta: Option<DebertaConfig>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            model_type: "bert".into(),
            hidden_act: "gelu".into(),
            position_embedding_type: "absolute".into(),
            pad_token_id: None,
            vocab_size: 30522,
            hidden_size: 768,
            num_hidden_layers: 12,
            num_attention_heads: 12,
            intermediate_size: 3072,
            max_position_embeddings: 512,
            type_vocab_size: None,
            layer_norm_eps: None,
            hidden_dropout_prob: 0.1,
            attention_probs_dropout_prob: 0.1,
            deberta: None,
        }
    }
}

impl Config {
    pub(crate) fn read(pretrained: &Pretrained) -> Result<Self> {
        let (mut config, path) = pretrained.config::<Self>()?;
        let path = &path;
        check_choice(
            path,
            "model_type",
            &config.model_type,
            &["bert", "roberta", "xlm-roberta", "deberta", "deberta-v2"],
        )?;
        check_choice(path, "hidden_act", &config.hidden_act, &["gelu"])?;
        check_choice(
            path,
            "position_embedding_type",
            &config.position_embedding_type,
            &["absolute"],
        )?;
        let sizes = [
            config.hidden_size,
            config.intermediate_size,
            config.num_hidden_layers,
        ];
        if sizes.contains(&0)
            || !config
                .hidden_size
                .is_multiple_of(config.num_attention_heads)
        {
            return Err(Error::damaged(path)(
                "a size is zero, or the heads do not divide hidden_size",
            ));
        }
        if ![
            config.hidden_dropout_prob,
            config.attention_probs_dropout_prob,
        ]
        .iter()
        .all(|rate| (0.0..1.0).contains(rate))
        {
            return Err(Error::damaged(path)(
                "a dropout rate is not at least 0 and below 1",
            ));
        }
        if config.model_type.starts_with("deberta") {
            config.deberta = Some(DebertaConfig::read(pretrained, &config)?);
        }
        Ok(config)
    }

    /// The number of token types, which DeBERTa usually does without.
    pub(crate) fn types(&self) -> usize {
        (self.type_vocab_size).unwrap_or(if self.deberta.is_some() { 0 } else { 2 })
    }

    /// What the norms add to a variance.
    pub(crate) fn epsilon(&self) -> f32 {
        (self.layer_norm_eps).unwrap_or(if self.deberta.is_some() { 1e-7 } else { 1e-12 })
    }

    /// RoBERTa and XLM-R count positions from after their padding id.
    pub(crate) fn first_position(&self) -> usize {
        if self.model_type.ends_with("roberta") {
            self.pad_token_id.unwrap_or(1).saturating_add(1)
        } else {
            0
        }
    }

    /// The most tokens in one sequence.
    pub(crate) fn longest_sequence(&self) -> usize {
        self.max_position_embeddings
            .saturating_sub(self.first_position())
    }
}
