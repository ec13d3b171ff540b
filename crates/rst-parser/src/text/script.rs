//! Noticing a text in a script that a model was not trained on.

use std::collections::BTreeMap;

use unicode_script::{Script, UnicodeScript};

use crate::{Error, Result};

/// A script with a smaller share of a treebank's letters is only quoted there.
const LEAST_SHARE: usize = 100;

fn letters<'a>(texts: impl Iterator<Item = &'a str>) -> BTreeMap<&'static str, usize> {
    let (mut counts, mut ascii) = (BTreeMap::new(), 0);
    for letter in texts.flat_map(str::chars).filter(|c| c.is_alphabetic()) {
        if letter.is_ascii() {
            ascii += 1;
        } else if ![Script::Common, Script::Inherited].contains(&letter.script()) {
            *counts.entry(letter.script().full_name()).or_default() += 1;
        }
    }
    *counts.entry(Script::Latin.full_name()).or_default() += ascii;
    counts
}

/// The scripts that `texts` are written in.
pub(crate) fn scripts<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let counts = letters(texts);
    let total: usize = counts.values().sum();
    counts
        .into_iter()
        .filter(|(_, count)| count * LEAST_SHARE > total)
        .map(|(name, _)| name.into())
        .collect()
}

/// Refuses a text most of whose letters are in none of the `known` scripts. With none known, any passes.
pub(crate) fn check_script(text: &str, known: &[String]) -> Result<()> {
    let (own, foreign): (Vec<_>, Vec<_>) = letters([text].into_iter())
        .into_iter()
        .partition(|(name, _)| known.iter().any(|it| it == name));
    let total = |counts: &[(&str, usize)]| counts.iter().map(|(_, count)| count).sum::<usize>();
    match foreign.iter().max_by_key(|(_, count)| count) {
        Some(&(found, _)) if !known.is_empty() && total(&foreign) > total(&own) => {
            Err(Error::Script {
                found,
                known: known.join(", "),
            })
        }
        _ => Ok(()),
    }
}
