//! What to train, and how.

use rst_tree::Leaves;
use tensor_core::train::Schedule;
use tensor_core::{EncoderSettings, Source, Tuning, Windowing};

use crate::model::{MOST_PARTS, WIDEST};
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
    /// For the contextual decoder: how many of it learn side by side over one encoder. Their scores are averaged.
    pub members: usize,
    /// The layers of each one's BiLSTM.
    pub lstm_layers: usize,
    /// Whether the encoder's windows end with sentences. They then overlap only in one that is too long.
    pub whole_sentences: bool,
    /// The leaves of the trees to learn.
    pub leaves: Leaves,
    /// The decoder's dropout rate. The encoder has its own, from its configuration.
    pub dropout: f32,
    /// The share of tokens that are hidden in each step.
    pub masking: f32,
    /// The share of the nodes between sentences that lose a satellite or a nucleus in each step.
    pub abridging: f32,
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
            members: 1,
            lstm_layers: 2,
            whole_sentences: false,
            leaves: Leaves::Edu,
            dropout: 0.2,
            masking: 0.0,
            abridging: 0.0,
            schedule: Schedule::default(),
        };
        if decoder != DecoderKind::Contextual {
            return published;
        }
        Self {
            encoder: EncoderSettings {
                layers: Some(8),
                frozen_layers: 2,
                windowing: Windowing {
                    tokens: 256,
                    shared: 32,
                },
                ..published.encoder
            },
            width: 256,
            members: 3,
            lstm_layers: 1,
            whole_sentences: true,
            dropout: 0.3,
            abridging: 0.15,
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
    /// [`Tuning::Full`] leaves no layer frozen.
    pub fn with_tuning(mut self, tuning: Tuning) -> Self {
        self.encoder.tuning = tuning;
        if tuning == Tuning::Full {
            self.encoder.frozen_layers = 0;
        }
        self.schedule.pretrained_rate = if tuning == Tuning::Full { 1e-5 } else { 5e-4 };
        self
    }

    pub(super) fn check(&self) -> Result<()> {
        if !(1..=WIDEST).contains(&self.width)
            || ![self.members, self.lstm_layers]
                .iter()
                .all(|count| (1..=MOST_PARTS).contains(count))
            || ![self.dropout, self.masking, self.abridging]
                .iter()
                .all(|share| (0.0..1.0).contains(share))
        {
            return Err(Error::Untrainable(
                "the width must be from 1 to 8192, members and LSTM layers from 1 to 16, and dropout, masking and abridging at least 0 and below 1",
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
