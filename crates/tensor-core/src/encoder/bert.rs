//! The transformer that BERT, RoBERTa and XLM-R share.

use candle_core::Tensor;
use rayon::prelude::*;

use super::{Config, Tuning};
use crate::ops::AttentionShape;
use crate::pretrained::Weights;
use crate::{Backend, Linear, Params, Pass, Result, RowMix};

pub(super) struct Bert {
    backend: Backend,
    config: Config,
    embeddings: Embeddings,
    layers: Vec<Layer>,
}

struct Embeddings {
    words: Tensor,
    positions: Tensor,
    types: Tensor,
    norm: Tensor,
}

struct Layer {
    qkv: Linear,
    attention_output: Linear,
    attention_norm: Tensor,
    expand: Linear,
    contract: Linear,
    output_norm: Tensor,
}

/// Gives each part its weights from the checkpoint, the trained parameters, or both.
pub(super) struct Loader<'a> {
    pub config: &'a Config,
    pub weights: Weights<'a>,
    pub params: &'a Params,
    pub tuning: Tuning,
}

impl Loader<'_> {
    fn table(&self, name: &str, rows: usize) -> Result<Tensor> {
        let (name, shape) = (
            format!("embeddings.{name}.weight"),
            [rows, self.config.hidden_size],
        );
        self.tuning
            .weight(self.params, &trained_name(&name), &shape, &|| {
                self.weights.get(&name, &shape)
            })
    }

    /// A norm's gain and bias, as one tensor.
    fn norm(&self, name: &str) -> Result<Tensor> {
        let (parts, width) = (
            [format!("{name}.weight"), format!("{name}.bias")],
            self.config.hidden_size,
        );
        self.tuning
            .weight(self.params, &trained_name(name), &[2 * width], &|| {
                self.weights.concat(&parts, &[width])
            })
    }

    /// The checkpoint's layers `parts`, which all take the same input, as the one layer `name`.
    fn linear(
        &self,
        name: &str,
        parts: &[String],
        inputs: usize,
        outputs: usize,
    ) -> Result<Linear> {
        let load = |kind: &str, shape: &[usize]| {
            self.weights.concat(
                &parts
                    .iter()
                    .map(|part| format!("{part}.{kind}"))
                    .collect::<Vec<_>>(),
                shape,
            )
        };
        let (weight, bias) = (
            || load("weight", &[outputs, inputs]),
            || load("bias", &[outputs]),
        );
        Linear::pretrained(
            self.params,
            &trained_name(name),
            (inputs, parts.len() * outputs),
            self.tuning,
            [&weight, &bias],
        )
    }

    fn embeddings(&self) -> Result<Embeddings> {
        Ok(Embeddings {
            words: self.table("word_embeddings", self.config.vocab_size)?,
            positions: self.table("position_embeddings", self.config.max_position_embeddings)?,
            types: self.table("token_type_embeddings", self.config.type_vocab_size)?,
            norm: self.norm("embeddings.LayerNorm")?,
        })
    }

    fn layer(&self, index: usize) -> Result<Layer> {
        let (width, inner) = (self.config.hidden_size, self.config.intermediate_size);
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        let single =
            |part: &str, inputs, outputs| self.linear(&name(part), &[name(part)], inputs, outputs);
        let qkv = ["query", "key", "value"].map(|part| name(&format!("attention.self.{part}")));
        Ok(Layer {
            qkv: self.linear(&name("attention.self.qkv"), &qkv, width, width)?,
            attention_output: single("attention.output.dense", width, width)?,
            attention_norm: self.norm(&name("attention.output.LayerNorm"))?,
            expand: single("intermediate.dense", width, inner)?,
            contract: single("output.dense", inner, width)?,
            output_norm: self.norm(&name("output.LayerNorm"))?,
        })
    }

    pub(super) fn load(&self, layers: usize) -> Result<Bert> {
        let (embeddings, layers) = rayon::join(
            || self.embeddings(),
            || {
                (0..layers)
                    .into_par_iter()
                    .map(|index| self.layer(index))
                    .collect::<Result<_>>()
            },
        );
        Ok(Bert {
            backend: self.params.backend().clone(),
            config: self.config.clone(),
            embeddings: embeddings?,
            layers: layers?,
        })
    }
}

fn trained_name(checkpoint_name: &str) -> String {
    format!("{}{checkpoint_name}", crate::train::PRETRAINED_PREFIX)
}

impl Bert {
    /// A vector for each of the `kept` rows of `ids`, which are sequences of these `lengths` laid end
    /// to end.
    pub(super) fn forward(
        &self,
        ids: &[u32],
        lengths: &[usize],
        kept: &[usize],
        pass: &mut Pass,
    ) -> Result<Tensor> {
        let Self {
            backend,
            config,
            embeddings,
            ..
        } = self;
        let (epsilon, rate) = (config.layer_norm_eps, config.hidden_dropout_prob);

        let words = backend.mix_rows(
            &embeddings.words,
            RowMix::select(ids.iter().map(|&id| id as usize)),
        )?;
        let positions = lengths
            .iter()
            .flat_map(|length| config.first_position()..config.first_position() + length);
        let positions = backend.mix_rows(&embeddings.positions, RowMix::select(positions))?;
        let types = backend.mix_rows(&embeddings.types, RowMix::select(ids.iter().map(|_| 0)))?;
        let embedded = backend.add_norm(
            &words,
            &backend.add(&positions, &types)?,
            &embeddings.norm,
            epsilon,
            pass.dropout(0.0),
        )?;
        let mut hidden = backend.dropout(&embedded, pass.dropout(rate))?;

        for (index, layer) in self.layers.iter().enumerate() {
            let qkv = layer.qkv.forward(&hidden, pass)?;
            let dropout = pass.dropout(config.attention_probs_dropout_prob);
            let heads = config.num_attention_heads;
            let mut attended = backend.self_attention(
                &qkv,
                AttentionShape::within(lengths, heads, config.hidden_size / heads, dropout),
            )?;
            // After the last attention, no row reads another.
            if index + 1 == self.layers.len() {
                let keep =
                    |rows: &Tensor| backend.mix_rows(rows, RowMix::select(kept.iter().copied()));
                (attended, hidden) = (keep(&attended)?, keep(&hidden)?);
            }
            let attended = layer.attention_output.forward(&attended, pass)?;
            hidden = backend.add_norm(
                &attended,
                &hidden,
                &layer.attention_norm,
                epsilon,
                pass.dropout(rate),
            )?;
            let expanded = layer.expand.forward_gelu(&hidden, pass)?;
            let contracted = layer.contract.forward(&expanded, pass)?;
            hidden = backend.add_norm(
                &contracted,
                &hidden,
                &layer.output_norm,
                epsilon,
                pass.dropout(rate),
            )?;
        }
        Ok(hidden)
    }
}
