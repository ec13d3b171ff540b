//! Silver data from unlabelled papers: section 3.2 of Morita et al.

use khcoder_log::{Log, Method};
use serde::Serialize;

use crate::extract::{normalize, setting_of};
use crate::paper::Paper;
use crate::{Classifier, Found, Labelled, Passage, Result, Span, Tagger};

/// The class of a sentence that describes neither a network nor a correspondence analysis.
pub const NEITHER: &str = "いずれでもない";
/// The methods that the paper tells apart.
pub const PAPER_METHODS: [Method; 2] = [Method::Network, Method::Correspondence];

/// A sentence in which the tagger found something.
#[derive(Clone, Debug, Serialize, serde::Deserialize)]
pub struct Candidate {
    /// The sentence, in NFKC.
    pub text: String,
    /// Its spans.
    pub found: Vec<Found>,
    /// What the classifier took it for.
    pub class: String,
}

/// Tags and classifies the sentences of papers. The models may have any tags and classes.
pub struct Bootstrap<'a> {
    tagger: &'a Tagger,
    classifier: &'a Classifier,
    held_out: String,
}

/// What is left at one threshold: a column of the paper's Table 4.
#[derive(Clone, Debug)]
pub struct Silver {
    /// The spans with at least that confidence.
    pub spans: usize,
    /// The sentences that have one.
    pub sentences: usize,
    /// Those of them that were made into a pair.
    pub pairs: Vec<Passage>,
}

impl<'a> Bootstrap<'a> {
    /// No sentence of a `held_out` passage becomes a candidate, however it is spaced or punctuated.
    pub fn new(tagger: &'a Tagger, classifier: &'a Classifier, held_out: &[Passage]) -> Self {
        Self {
            tagger,
            classifier,
            held_out: held_out
                .iter()
                .map(|passage| letters(&passage.text) + "\n")
                .collect(),
        }
    }

    /// The candidates of one paper.
    pub fn candidates(&self, paper: &Paper) -> Result<Vec<Candidate>> {
        let sentences: Vec<String> = paper
            .sentences()
            .iter()
            .map(|sentence| normalize(&sentence.text))
            .collect();
        let texts: Vec<&str> = sentences.iter().map(String::as_str).collect();
        let tagged = texts.iter().copied().zip(self.tagger.tag(&texts)?);
        let (texts, found): (Vec<_>, Vec<_>) = tagged
            .filter(|(text, found)| !found.is_empty() && !self.is_held_out(text))
            .unzip();
        let classes = self.classifier.classify(&texts)?;
        let candidate = |((text, found), class): ((&str, _), &str)| Candidate {
            text: text.into(),
            found,
            class: class.into(),
        };
        Ok(texts
            .into_iter()
            .zip(found)
            .zip(classes)
            .map(candidate)
            .collect())
    }

    fn is_held_out(&self, sentence: &str) -> bool {
        let letters = letters(sentence);
        self.held_out.contains(&letters)
            || self
                .held_out
                .lines()
                .any(|passage| !passage.is_empty() && letters.contains(passage))
    }
}

fn letters(text: &str) -> String {
    normalize(text)
        .chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

impl Silver {
    /// Drops the spans below `threshold`, the paper's θ. `pair` gets each sentence that still has one,
    /// with its class, and completes or rejects it; for KH Coder, pass [`with_log`].
    pub fn at(
        threshold: f32,
        candidates: &[Candidate],
        pair: impl Fn(Passage, &str) -> Option<Passage>,
    ) -> Self {
        let mut silver = Self {
            spans: 0,
            sentences: 0,
            pairs: Vec::new(),
        };
        for Candidate { text, found, class } in candidates {
            let spans: Vec<Span> = found
                .iter()
                .filter(|it| it.confidence >= threshold)
                .map(|it| it.span.clone())
                .collect();
            if !spans.is_empty() {
                silver.spans += spans.len();
                silver.sentences += 1;
                silver.pairs.extend(pair(
                    Passage {
                        text: text.clone(),
                        spans,
                        logs: Vec::new(),
                    },
                    class,
                ));
            }
        }
        silver
    }
}

/// Gives a passage the log that its spans state, if `class` names a method and one of them fits it.
pub fn with_log(mut passage: Passage, class: &str) -> Option<Passage> {
    let mut log = Log::new(Method::named(class).ok()?);
    passage.spans.retain_mut(|span| {
        let Some((key, value)) = setting_of(&passage.text, span, log.method()) else {
            return false;
        };
        span.value = Some(value.text(khcoder_log::Language::Japanese));
        span.tag
            .truncate(span.tag.find('/').unwrap_or(span.tag.len()));
        log.set(key, value).is_ok()
    });
    passage.logs.push(log);
    (!passage.spans.is_empty()).then_some(passage)
}

impl Labelled {
    /// A passage with one of the paper's three classes; none if it describes several analyses.
    pub fn by_method(passage: &Passage) -> Option<Self> {
        let class = match &passage.logs[..] {
            [log] if PAPER_METHODS.contains(&log.method()) => log.method().to_string(),
            [] | [_] => NEITHER.into(),
            _ => return None,
        };
        Some(Self {
            text: normalize(&passage.text),
            class,
        })
    }
}
