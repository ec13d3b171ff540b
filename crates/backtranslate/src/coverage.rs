//! How much of a test set's vocabulary a training set has.

use std::collections::HashSet;

use metrics::Tokenizer;

/// The words of some texts that occur in others, in percent. Words are BLEU's, in lower case.
///
/// ```
/// let coverage = backtranslate::Coverage::of(["the cat saw the dog"], ["The dog"]);
/// assert_eq!((coverage.types, coverage.tokens), (50.0, 60.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coverage {
    /// Counting each distinct word once.
    pub types: f64,
    /// Counting every occurrence.
    pub tokens: f64,
}

impl Coverage {
    /// The coverage of `test` by `training`. It is 0 if `test` has no words.
    pub fn of<'a>(
        test: impl IntoIterator<Item = &'a str>,
        training: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let words = |text: &str| Tokenizer::Mteval13a.words(&text.to_lowercase());
        let known: HashSet<String> = training.into_iter().flat_map(words).collect();
        let covered = |words: &[String]| {
            let found = words.iter().filter(|&word| known.contains(word)).count();
            100.0 * found as f64 / words.len().max(1) as f64
        };
        let mut test: Vec<String> = test.into_iter().flat_map(words).collect();
        let tokens = covered(&test);
        test.sort_unstable();
        test.dedup();
        Self {
            types: covered(&test),
            tokens,
        }
    }
}
