//! Dividing a job among processes.

use std::str::FromStr;

/// One of several equal parts of a job, which separate processes can do at once. It is
/// written `I/N`, and holds every Nth item, starting with the Ith.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// From 1.
    number: usize,
    of: usize,
}

impl Shard {
    /// Whether the item at this index, from 0, belongs to this part.
    pub fn holds(self, index: usize) -> bool {
        index % self.of + 1 == self.number
    }

    /// What tells this part's summary file from the others'.
    pub fn suffix(self) -> String {
        if self.of == 1 {
            String::new()
        } else {
            format!(".{}-of-{}", self.number, self.of)
        }
    }

    /// The items of this part.
    pub fn of<T>(self, items: &[T]) -> impl Iterator<Item = &T> {
        let own = items
            .iter()
            .enumerate()
            .filter(move |&(index, _)| self.holds(index));
        own.map(|(_, item)| item)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(number, of): (&str, &str)| number.parse().ok().zip(of.parse().ok());
        match text.split_once('/').and_then(parse) {
            Some((number, of)) if (1..=of).contains(&number) => Ok(Self { number, of }),
            _ => Err("expected I/N with I from 1 to N, such as 1/4"),
        }
    }
}
