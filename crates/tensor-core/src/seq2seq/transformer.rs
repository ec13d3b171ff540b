//! The one definition of the encoder-decoder. Whole sequences and single cached steps differ only
//! in how they [`Attend`].

use candle_core::Tensor;

use super::config::{Config, Family};
use super::positions::ScoreBias;
use crate::ops::AttentionShape;
use crate::{Backend, Linear, Pass, Result, RowMix};

pub(super) struct Transformer {
    pub config: Config,
    pub backend: Backend,
    pub embeddings: Tensor,
    pub positions: Option<Tensor>,
    pub encoder: Stack,
    pub decoder: Stack,
    pub output: Linear,
}

pub(super) struct Stack {
    pub layers: Vec<Layer>,
    pub final_norm: Option<Tensor>,
    pub bias: ScoreBias,
    pub scale: f32,
}

pub(super) struct Layer {
    pub own: AttentionBlock,
    pub cross: Option<AttentionBlock>,
    pub feed_forward: FeedForward,
}

pub(super) struct AttentionBlock {
    pub queries: Linear,
    pub keys_values: Linear,
    pub output: Linear,
    pub norm: Tensor,
}

pub(super) struct FeedForward {
    pub expand: Linear,
    pub gate: Option<Linear>,
    pub contract: Linear,
    pub norm: Tensor,
}

/// Where a stack's queries find their keys and values.
pub(super) trait Attend {
    /// Attention within the sequence being read or written, given those of its new tokens.
    fn own(
        &mut self,
        layer: usize,
        queries: &Tensor,
        keys_values: &Tensor,
        pass: &mut Pass,
    ) -> Result<Tensor>;

    /// Attention to the source.
    fn cross(&mut self, layer: usize, queries: &Tensor, pass: &mut Pass) -> Result<Tensor>;
}

/// Encoded sources, as each layer of the decoder reads them.
pub(super) struct Memory {
    pub keys_values: Vec<Tensor>,
    pub lengths: Vec<usize>,
}

/// Attention for whole sequences at once.
struct Whole<'a> {
    model: &'a Transformer,
    stack: &'a Stack,
    lengths: &'a [usize],
    bias: Option<Tensor>,
    memory: &'a Memory,
}

impl Whole<'_> {
    fn shape(&self, key_lengths: &[usize], pass: &mut Pass) -> AttentionShape {
        AttentionShape {
            query_lengths: self.lengths.into(),
            key_lengths: key_lengths.into(),
            heads: self.stack.bias.heads,
            scale: self.stack.scale,
            dropout: pass.dropout(self.model.config.attention_dropout),
        }
    }
}

impl Attend for Whole<'_> {
    fn own(
        &mut self,
        _: usize,
        queries: &Tensor,
        keys_values: &Tensor,
        pass: &mut Pass,
    ) -> Result<Tensor> {
        self.model.backend.attention(
            queries,
            keys_values,
            self.bias.as_ref(),
            self.shape(self.lengths, pass),
        )
    }

    fn cross(&mut self, layer: usize, queries: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        self.model.backend.attention(
            queries,
            &self.memory.keys_values[layer],
            None,
            self.shape(&self.memory.lengths, pass),
        )
    }
}

impl Transformer {
    /// Encodes sources that have no end token yet.
    pub(super) fn encode<'a>(
        &self,
        sources: impl Iterator<Item = &'a [u32]>,
        pass: &mut Pass,
    ) -> Result<Memory> {
        let sources: Vec<Vec<u32>> = sources
            .map(|ids| [ids, &[self.config.end]].concat())
            .collect();
        let hidden = self.read(
            &self.encoder,
            &sources,
            &Memory {
                keys_values: Vec::new(),
                lengths: Vec::new(),
            },
            pass,
        )?;
        let blocks = self
            .decoder
            .layers
            .iter()
            .filter_map(|layer| layer.cross.as_ref());
        let keys_values = blocks
            .map(|block| block.keys_values.forward(&hidden, pass))
            .collect::<Result<_>>()?;
        Ok(Memory {
            keys_values,
            lengths: sources.iter().map(Vec::len).collect(),
        })
    }

    /// Runs a stack over whole sequences.
    pub(super) fn read(
        &self,
        stack: &Stack,
        sequences: &[Vec<u32>],
        memory: &Memory,
        pass: &mut Pass,
    ) -> Result<Tensor> {
        let lengths: Vec<usize> = sequences.iter().map(Vec::len).collect();
        let bias = stack.bias.of_sequences(&lengths, self.backend.device())?;
        let tokens: Vec<(usize, u32)> = sequences
            .iter()
            .flat_map(|ids| ids.iter().copied().enumerate())
            .collect();
        self.run(
            stack,
            &tokens,
            &mut Whole {
                model: self,
                stack,
                lengths: &lengths,
                bias,
                memory,
            },
            pass,
        )
    }

    /// Runs a stack over tokens, each a position and an id.
    pub(super) fn run(
        &self,
        stack: &Stack,
        tokens: &[(usize, u32)],
        attend: &mut impl Attend,
        pass: &mut Pass,
    ) -> Result<Tensor> {
        let mut hidden = self.embed(tokens, pass)?;
        for (
            index,
            Layer {
                own,
                cross,
                feed_forward,
            },
        ) in stack.layers.iter().enumerate()
        {
            hidden = self.residual(&hidden, &own.norm, pass, |input, pass| {
                let (queries, keys_values) = (
                    own.queries.forward(input, pass)?,
                    own.keys_values.forward(input, pass)?,
                );
                own.output
                    .forward(&attend.own(index, &queries, &keys_values, pass)?, pass)
            })?;
            if let Some(cross) = cross {
                hidden = self.residual(&hidden, &cross.norm, pass, |input, pass| {
                    cross.output.forward(
                        &attend.cross(index, &cross.queries.forward(input, pass)?, pass)?,
                        pass,
                    )
                })?;
            }
            hidden = self.residual(&hidden, &feed_forward.norm, pass, |input, pass| {
                self.feed(feed_forward, input, pass)
            })?;
        }
        let Some(norm) = &stack.final_norm else {
            return Ok(hidden);
        };
        self.backend.dropout(
            &self.backend.rms_norm(&hidden, norm, self.config.epsilon)?,
            pass.dropout(self.config.dropout),
        )
    }

    /// The score of each token of the vocabulary, from the decoder's output.
    pub(super) fn logits(&self, hidden: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        self.output
            .forward(&(hidden * f64::from(self.config.output_scale))?, pass)
    }

    fn embed(&self, tokens: &[(usize, u32)], pass: &mut Pass) -> Result<Tensor> {
        let look_up = |table: &Tensor, padding: bool| {
            let mut words = RowMix::default();
            for &(_, id) in tokens {
                words.push(
                    ((Some(id) == self.config.padding) == padding)
                        .then_some((id as usize, self.config.embedding_scale)),
                );
            }
            self.backend.mix_rows(table, words)
        };
        let mut hidden = look_up(&self.embeddings, false)?;
        if self.config.padding.is_some() {
            hidden = self
                .backend
                .add(&hidden, &look_up(&self.embeddings.detach(), true)?)?;
        }
        if let Some(table) = &self.positions {
            let positions = self.backend.mix_rows(
                table,
                RowMix::select(tokens.iter().map(|&(position, _)| position)),
            )?;
            hidden = self.backend.add(&hidden, &positions)?;
        }
        self.backend
            .dropout(&hidden, pass.dropout(self.config.dropout))
    }

    fn residual(
        &self,
        hidden: &Tensor,
        norm: &Tensor,
        pass: &mut Pass,
        block: impl FnOnce(&Tensor, &mut Pass) -> Result<Tensor>,
    ) -> Result<Tensor> {
        let (backend, epsilon, dropout) = (
            &self.backend,
            self.config.epsilon,
            pass.dropout(self.config.dropout),
        );
        match self.config.family {
            Family::T5 { .. } => backend.add(
                hidden,
                &backend.dropout(
                    &block(&backend.rms_norm(hidden, norm, epsilon)?, pass)?,
                    dropout,
                )?,
            ),
            Family::Marian => {
                backend.add_norm(&block(hidden, pass)?, hidden, norm, epsilon, dropout)
            }
        }
    }

    fn feed(&self, block: &FeedForward, input: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        let mut inner = block
            .expand
            .forward_activated(input, self.config.activation, pass)?;
        if let Some(gate) = &block.gate {
            inner = self.backend.multiply(&inner, &gate.forward(input, pass)?)?;
        }
        block.contract.forward(
            &self
                .backend
                .dropout(&inner, pass.dropout(self.config.activation_dropout))?,
            pass,
        )
    }
}
