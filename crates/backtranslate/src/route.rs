//! Which models make a round trip.

use std::fmt;
use std::str::FromStr;

use tensor_core::{Backend, DeviceChoice, Precision, Pretrained, Source};

use crate::error::require;
use crate::{Error, Model, Result, RoundTrip};

/// The pivots of t5-small, which translates only out of English.
const T5_PIVOTS: [&str; 3] = ["de", "fr", "ro"];

/// A pair of ready-made translators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Family {
    /// Helsinki-NLP's OPUS-MT models for the two directions, as published.
    #[default]
    OpusMt,
    /// t5-small from English into German, French or Romanian, and flan-t5-base back.
    T5,
}

impl Family {
    /// Every family.
    pub const ALL: &'static [Self] = &[Self::OpusMt, Self::T5];

    /// The name that `Display` writes and `FromStr` reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpusMt => "opus-mt",
            Self::T5 => "t5",
        }
    }

    /// The pivots worth comparing, the default first. OPUS-MT's are the paper's; it has many more.
    pub fn pivots(self) -> &'static [&'static str] {
        match self {
            Self::OpusMt => &["es", "it", "de", "fr", "vi"],
            Self::T5 => &T5_PIVOTS,
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Family {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let family = Self::ALL
            .iter()
            .find(|it| it.name().eq_ignore_ascii_case(name));
        family
            .copied()
            .ok_or_else(|| Error::Setting(format!("{name:?} is neither opus-mt nor t5")))
    }
}

/// The languages and models of a round trip. The default is OPUS-MT from English by way of Spanish.
#[derive(Clone, Debug)]
pub struct Route {
    /// Whose models are used where no other is given.
    pub family: Family,
    /// The code of the text's language, such as `en`.
    pub language: String,
    /// The code of the language in between.
    pub pivot: String,
    /// A Marian or T5 model to translate into the pivot with.
    pub forward: Option<Source>,
    /// One to translate back with.
    pub backward: Option<Source>,
    /// Where the models run.
    pub device: DeviceChoice,
    /// Their precision on a CPU.
    pub precision: Precision,
}

impl Default for Route {
    fn default() -> Self {
        Self::new(Family::default())
    }
}

impl Route {
    /// From English by way of the family's first pivot, in int8 on the best device.
    pub fn new(family: Family) -> Self {
        Self {
            family,
            language: "en".into(),
            pivot: family.pivots()[0].into(),
            forward: None,
            backward: None,
            device: DeviceChoice::Auto,
            precision: Precision::Int8,
        }
    }

    /// Loads the models. `on_download` gets the name of each file that must be downloaded first.
    pub fn load<'a>(&self, on_download: &dyn Fn(&str)) -> Result<RoundTrip<'a>> {
        let (language, pivot) = (self.language.as_str(), self.pivot.as_str());
        require(
            language != pivot,
            "the pivot must not be the text's language",
        )?;
        let usual = match self.family {
            Family::OpusMt => {
                let name = |from, to| format!("Helsinki-NLP/opus-mt-{from}-{to}");
                [name(language, pivot), name(pivot, language)]
            }
            Family::T5 => {
                require(
                    self.forward.is_some() || language == "en" && T5_PIVOTS.contains(&pivot),
                    "t5 translates only from en, by way of de, fr or ro",
                )?;
                ["google-t5/t5-small", "google/flan-t5-base"].map(String::from)
            }
        };
        let backend = Backend::new(self.device, self.precision)?;
        let fetch = |option, given: &Option<Source>, usual: &str| {
            let source = given.clone().unwrap_or_else(|| Source::parse(usual));
            Pretrained::fetch(&source, on_download).map_err(|cause| Error::Unavailable {
                name: match source {
                    Source::Hub { name, .. } => name,
                    Source::Folder(folder) => folder.display().to_string(),
                },
                option,

                source: cause.into(),
            })
        };
        let forward = fetch("forward", &self.forward, &usual[0])?;
        let backward = fetch("backward", &self.backward, &usual[1])?;
        Ok(RoundTrip::new(
            Model::new(&forward, backend.clone(), language, pivot)?,
            Model::new(&backward, backend, pivot, language)?,
        ))
    }
}
