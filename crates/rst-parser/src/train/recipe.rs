//! What to train, and how.

use rst_tree::Leaves;
use tensor_core::train::Schedule;
use tensor_core::{EncoderSettings, Source, Tuning, Windowing};

use crate::model::Architecture;
use crate::{DecoderKind, Error, Result};

const ROBERTA_BASE: &str = "FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b";

/// Everything that decides a model, other than its data. The default is the English model's.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The pretrained encoder.
    pub pretrained: Source,
    /// How much of it is used and trained.
    pub encoder: EncoderSettings,
    /// How the tree is built.
    pub decoder: DecoderKind,
    /// The width of the decoder's networks.
    pub width: usize,
    /// The leaves of the trees to learn.
    pub leaves: Leaves,
    /// The decoder's dropout rate. The encoder has its own, from its configuration.
    pub dropout: f32,
    /// The share of tokens that are hidden in each step.
    pub masking: f32,
    /// Epochs, learning rates and the seed.
    pub schedule: Schedule,
}

impl Recipe {
    /// The recipe for a decoder: for the two published ones, the published settings.
    pub fn new(decoder: DecoderKind) -> Self {
        let published = Self {
            pretrained: Source::parse(ROBERTA_BASE),
            encoder: EncoderSettings {
                tuning: Tuning::Full,
                ..EncoderSettings::default()
            },
            decoder,
            width: 512,
            leaves: Leaves::Edu,
            dropout: 0.2,
            masking: 0.0,
            schedule: Schedule::default(),
        };
        if decoder != DecoderKind::Contextual {
            return published;
        }
        Self {
            encoder: EncoderSettings {
                layers: Some(6),
                windowing: Windowing {
                    tokens: 256,
                    shared: 32,
                },
                ..published.encoder
            },
            width: 320,
            masking: 0.05,
            schedule: Schedule {
                epochs: 8,
                rate: 1e-3,
                averaging: 0.997,
                ..Schedule::default()
            },
            ..published
        }
        .with_tuning(Tuning::Lora { rank: 16 })
    }

    /// Sets which of the encoder's weights are trained, and the learning rate that suits that.
    pub fn with_tuning(mut self, tuning: Tuning) -> Self {
        self.encoder.tuning = tuning;
        self.schedule.pretrained_rate = if tuning == Tuning::Full { 1e-5 } else { 5e-4 };
        self
    }

    pub(super) fn check(&self) -> Result<()> {
        if !Architecture::WIDTHS.contains(&self.width)
            || ![self.dropout, self.masking]
                .iter()
                .all(|share| (0.0..1.0).contains(share))
        {
            return Err(Error::Untrainable(
                "the width must be from 1 to 8192, and dropout and masking at least 0 and below 1",
            ));
        }
        Ok(self.schedule.check()?)
    }
}

impl Default for Recipe {
    fn default() -> Self {
        Self::new(DecoderKind::default())
    }
}
