//! Synonyms from WordNet's database files.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use crate::ResourceError;

type Endings = &'static [(&'static str, &'static str)];

/// Each part of speech, with the inflected endings that lookup tries to undo.
#[rustfmt::skip]
const PARTS_OF_SPEECH: [(&str, Endings); 4] = [
    ("noun", &[("s", ""), ("ses", "s"), ("ves", "f"), ("xes", "x"), ("zes", "z"), ("ches", "ch"),
               ("shes", "sh"), ("men", "man"), ("ies", "y")]),
    ("verb", &[("s", ""), ("ies", "y"), ("es", "e"), ("es", ""), ("ed", "e"), ("ed", ""),
               ("ing", "e"), ("ing", "")]),
    ("adj", &[("er", ""), ("est", ""), ("er", "e"), ("est", "e")]),
    ("adv", &[]),
];

/// The synonym sets of English WordNet 3.
pub struct WordNet {
    parts: Vec<Part>,
}

struct Part {
    endings: Endings,
    /// The single-word members of each set.
    synsets: Vec<Vec<String>>,
    synsets_by_lemma: HashMap<String, Vec<usize>>,
    irregular_bases: HashMap<String, Vec<String>>,
}

impl WordNet {
    /// Loads the folder that holds `data.noun`, `noun.exc` and their like.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, ResourceError> {
        let parts = PARTS_OF_SPEECH
            .iter()
            .map(|&(name, endings)| Part::open(folder.as_ref(), name, endings));
        Ok(Self {
            parts: parts.collect::<Result<_, _>>()?,
        })
    }

    /// The single words that share a sense with lower-case `word` or a base form of it.
    /// They may repeat, and may include `word`.
    pub fn synonyms(&self, word: &str) -> Vec<&str> {
        let mut synonyms = Vec::new();
        for part in &self.parts {
            let regular_bases = || {
                let undo = |&(ending, base): &(&str, &str)| {
                    Some(word.strip_suffix(ending)?.to_owned() + base)
                };
                part.endings.iter().filter_map(undo).collect()
            };
            let bases = part
                .irregular_bases
                .get(word)
                .cloned()
                .unwrap_or_else(regular_bases);
            let lemmas = bases.iter().map(String::as_str).chain([word]);
            for &synset in lemmas
                .filter_map(|lemma| part.synsets_by_lemma.get(lemma))
                .flatten()
            {
                synonyms.extend(part.synsets[synset].iter().map(String::as_str));
            }
        }
        synonyms
    }
}

impl Part {
    fn open(folder: &Path, name: &str, endings: Endings) -> Result<Self, ResourceError> {
        let read =
            |file: &Path| std::fs::read_to_string(file).map_err(ResourceError::unreadable(file));
        let mut synsets = Vec::new();
        let mut synsets_by_lemma: HashMap<String, Vec<usize>> = HashMap::new();
        let file = folder.join(format!("data.{name}"));
        for (index, line) in read(&file)?.lines().enumerate() {
            // The licence at the top of the file is indented.
            if line.is_empty() || line.starts_with(' ') {
                continue;
            }
            let bad_synset = || ResourceError::BadSynset {
                file: file.clone(),
                line: index + 1,
            };
            let lemmas = lemmas(line).ok_or_else(bad_synset)?;
            for lemma in &lemmas {
                synsets_by_lemma
                    .entry(lemma.to_lowercase())
                    .or_default()
                    .push(synsets.len());
            }
            synsets.push(
                lemmas
                    .into_iter()
                    .filter(|lemma| !lemma.contains('_'))
                    .map(String::from)
                    .collect(),
            );
        }
        let irregular_bases = read(&folder.join(format!("{name}.exc")))?
            .lines()
            .map(|line| line.split_whitespace().map(String::from))
            .filter_map(|mut words| Some((words.next()?, words.collect())))
            .collect();
        Ok(Self {
            endings,
            synsets,
            synsets_by_lemma,
            irregular_bases,
        })
    }
}

/// A line is `offset file type count`, with the count in hexadecimal, then `word id` that often.
fn lemmas(line: &str) -> Option<Vec<&str>> {
    let mut fields = line.split(' ');
    let count = usize::from_str_radix(fields.nth(3)?, 16).ok()?;
    // An adjective can carry its position, as in "galore(ip)".
    let words = fields
        .step_by(2)
        .take(count)
        .map(|word| word.split_once('(').map_or(word, |(word, _)| word));
    Some(words.collect::<Vec<_>>()).filter(|words| words.len() == count)
}

impl fmt::Debug for WordNet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let synsets: usize = self.parts.iter().map(|part| part.synsets.len()).sum();
        f.debug_struct("WordNet")
            .field("synsets", &synsets)
            .finish()
    }
}
