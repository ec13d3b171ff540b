//! Scores for generated KH Coder logs, as Morita et al. define them in section 4.2.
//!
//! Logs are compared as text, as in the paper, so that a model's slips are not forgiven.
//!
//! ```
//! let gold = "共起ネットワーク(最小出現数=3, 上位=60, 最小スパニングツリーだけを描画=on)";
//! let generated = "共起ネットワーク(最小出現数=3, 上位=60)";
//! let scores = metrics::logs::score(&[(gold, generated)], metrics::logs::PAPER_METHODS)?;
//! let options = scores.options.micro();
//! assert_eq!((options.precision(), options.recall()), (2.0 / 2.0, 2.0 / 3.0));
//! assert_eq!((scores.f1_method(), scores.f1_options(), scores.malformed), (1.0, 0.8, 0));
//! # Ok::<(), metrics::logs::MalformedGold>(())
//! ```

use crate::Counts;
use crate::classes::ClassReport;

/// The methods that a log of the paper can start with.
pub const PAPER_METHODS: &[&str] = &["共起ネットワーク", "対応分析"];

/// A gold log is not `method(…)` for any of the methods given.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("pair {pair}: the gold log is not a known method followed by settings in brackets")]
pub struct MalformedGold {
    /// The pair, from 1.
    pub pair: usize,
}

/// How well logs were generated. Malformed logs are counted, and left out of both reports.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LogScores {
    /// The methods, as classes.
    pub methods: ClassReport,
    /// The `key=value` blocks, by key. A block is correct if both its key and its value are.
    pub options: ClassReport,
    /// Generated logs that are not a method, then `(`, and `)` at the end.
    pub malformed: usize,
}

impl LogScores {
    /// The paper's f1-method, averaged over the methods.
    pub fn f1_method(&self) -> f64 {
        self.methods.macro_average(Counts::f1)
    }

    /// The paper's f1-options, over the blocks of all logs together.
    pub fn f1_options(&self) -> f64 {
        self.options.micro().f1()
    }
}

/// Scores pairs of a gold and a generated log, each of which should start with one of `methods`.
pub fn score<S: AsRef<str>>(
    pairs: &[(S, S)],
    methods: &[&str],
) -> Result<LogScores, MalformedGold> {
    let mut scores = LogScores::default();
    for (pair, (gold, generated)) in (1..).zip(pairs) {
        let (gold_method, gold_options) =
            split(gold.as_ref(), methods).ok_or(MalformedGold { pair })?;
        match split(generated.as_ref(), methods) {
            Some((method, options)) => {
                scores.methods.add_label(gold_method, method);
                scores
                    .options
                    .add_items(blocks(gold_options), blocks(options));
            }
            None => scores.malformed += 1,
        }
    }
    Ok(scores)
}

fn split<'a>(log: &'a str, methods: &[&str]) -> Option<(&'a str, &'a str)> {
    let (method, options) = log.trim().strip_suffix(')')?.split_once('(')?;
    methods
        .contains(&method.trim_end())
        .then_some((method.trim_end(), options))
}

/// Keys and values, split at the commas that are not in quotes.
fn blocks(options: &str) -> Vec<(&str, &str)> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let ends_block = move |c| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = is_quoted && c == '\\' && !is_escaped;
        c == ',' && !is_quoted
    };
    let blocks = options
        .split(ends_block)
        .filter(|block| !block.trim().is_empty());
    blocks
        .map(|block| block.split_once('=').unwrap_or((block, "")))
        .map(|(k, v)| (k.trim(), v.trim()))
        .collect()
}
