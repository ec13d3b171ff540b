//! Splitting text into the words that BLEU and METEOR count.

use crate::mecab::Segmenter;

/// How text is split into words. Each way equals the sacreBLEU tokenizer that it names.
#[derive(Debug, Clone, Copy, Default)]
pub enum Tokenizer<'a> {
    /// `none`: at white space, for text that is already tokenized.
    Whitespace,
    /// `13a`: the WMT standard for languages that put spaces between words.
    #[default]
    Mteval13a,
    /// `char`: each character that is not white space.
    Characters,
    /// `ja-mecab`, if the dictionary is IPADIC.
    MeCab(&'a Segmenter),
}

impl Tokenizer<'_> {
    /// The words of `text`.
    pub fn words(self, text: &str) -> Vec<String> {
        self.split(text, &mut String::new())
            .into_iter()
            .map(String::from)
            .collect()
    }

    /// The words of `text`, borrowed from it or, where it must be rewritten, from `buffer`.
    pub(crate) fn split<'t>(self, text: &'t str, buffer: &'t mut String) -> Vec<&'t str> {
        let at_spaces = |text: &'t str| text.split(is_space).filter(|word| !word.is_empty());
        match self {
            Self::Whitespace => at_spaces(text).collect(),
            Self::Characters => text.matches(|c| !is_space(c)).collect(),
            Self::Mteval13a => {
                *buffer = mteval_13a(text.trim_end_matches(is_space));
                at_spaces(buffer).collect()
            }
            // To MeCab an ideographic space is a word; to sacreBLEU it is not.
            Self::MeCab(segmenter) => {
                let words = segmenter.words(text.trim_matches(is_space));
                let mut kept = Vec::with_capacity(words.len());
                kept.extend(words.into_iter().flat_map(at_spaces));
                kept
            }
        }
    }

    /// The tokenizer's part of a score's signature.
    pub fn signature(self) -> String {
        match self {
            Self::Whitespace => "none".into(),
            Self::Mteval13a => "13a".into(),
            Self::Characters => "char".into(),
            Self::MeCab(segmenter) => format!("ja-mecab-{}-entries", segmenter.entries()),
        }
    }
}

/// White space as Python's `str.split` sees it.
fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1C'..='\x1F').contains(&c)
}

fn mteval_13a(text: &str) -> String {
    const REPLACEMENTS: [(&str, &str); 6] = [
        ("<skipped>", ""),
        ("-\n", ""),
        ("&quot;", "\""),
        ("&amp;", "&"),
        ("&lt;", "<"),
        ("&gt;", ">"),
    ];
    let mut text = format!(" {text} ");
    for (from, to) in REPLACEMENTS {
        if text.contains(from) {
            text = text.replace(from, to);
        }
    }
    let mut padded = String::with_capacity(2 * text.len());
    for c in text.chars() {
        if c.is_ascii_punctuation() && !matches!(c, '\'' | ',' | '-' | '.') {
            padded.extend([' ', c, ' ']);
        } else {
            padded.push(c);
        }
    }
    // The three passes cannot be merged: each consumes the pairs that it matches, so in "a.,5" the
    // first sees "a." but not ".,".
    let is_stop = |c| c == '.' || c == ',';
    let text = respace(&padded, |a, b| {
        (!a.is_ascii_digit() && is_stop(b)).then_some([a, ' ', b, ' '])
    });
    let text = respace(&text, |a, b| {
        (is_stop(a) && !b.is_ascii_digit()).then_some([' ', a, ' ', b])
    });
    respace(&text, |a, b| {
        (a.is_ascii_digit() && b == '-').then_some([a, ' ', b, ' '])
    })
}

/// Replaces pairs of characters from left to right, as a regular expression would.
fn respace(text: &str, replacement: impl Fn(char, char) -> Option<[char; 4]>) -> String {
    let mut spaced = String::with_capacity(text.len() + text.len() / 2);
    let mut chars = text.chars().peekable();
    while let Some(first) = chars.next() {
        match chars.peek().and_then(|&second| replacement(first, second)) {
            Some(replacement) => {
                spaced.extend(replacement);
                chars.next();
            }
            None => spaced.push(first),
        }
    }
    spaced
}
