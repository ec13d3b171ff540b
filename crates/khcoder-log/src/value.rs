//! The values of settings, and how a log writes them.

use std::fmt;

use crate::form::read_switch;
use crate::parse::needs_quotes;
use crate::{Choice, Language};

/// The value of a setting. [`Key::spec`](crate::Key::spec) says which of these a key takes.
///
/// `Display` gives the canonical form, quoted where a log needs it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// `on`: the option was used; any detail that it has is unknown.
    On,
    /// `off`: the option was not used.
    Off,
    /// A whole number from 1.
    Count(u32),
    /// A coefficient or a factor.
    Decimal(Decimal),
    /// An entry of a list.
    Choice(Choice),
    /// The name of a variable, as its owner spells it.
    Name(String),
    /// Parts of speech.
    Names(Vec<String>),
    /// The training steps of a self-organising map: rough ordering, then fine tuning.
    Steps(u32, u32),
}

impl Value {
    /// `On` or `Off`.
    pub fn switch(on: bool) -> Self {
        if on { Self::On } else { Self::Off }
    }

    /// The value without quotes, with a choice named in `language`.
    pub fn text(&self, language: Language) -> String {
        match self {
            Self::On => "on".into(),
            Self::Off => "off".into(),
            Self::Count(count) => count.to_string(),
            Self::Decimal(decimal) => decimal.to_string(),
            Self::Choice(choice) => choice.label().get(language).into(),
            Self::Name(name) => name.clone(),
            Self::Names(names) => names.join("・"),
            Self::Steps(rough, fine) => format!("{rough}・{fine}"),
        }
    }
}

impl From<Choice> for Value {
    fn from(choice: Choice) -> Self {
        Self::Choice(choice)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.text(Language::Japanese);
        let is_users_text = matches!(self, Self::Name(_) | Self::Names(_));
        if is_users_text && (needs_quotes(&text) || read_switch(&text).is_some()) {
            write!(f, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
        } else {
            f.write_str(&text)
        }
    }
}

/// A non-negative number with up to nine decimals, held exactly so that logs compare equal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal {
    billionths: u64,
}

impl Decimal {
    const ONE: f64 = 1e9;

    /// Returns `None` unless `number` is from 0 to a million and has at most nine decimals.
    pub fn new(number: f64) -> Option<Self> {
        let decimal = Self {
            billionths: (number * Self::ONE).round() as u64,
        };
        let is_exact = (decimal.get() - number).abs() <= number * f64::EPSILON;
        ((0.0..=1e6).contains(&number) && is_exact).then_some(decimal)
    }

    /// The nearest float.
    pub fn get(self) -> f64 {
        self.billionths as f64 / Self::ONE
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}
