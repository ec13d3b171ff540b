//! The parts of speech of KH Coder's standard Japanese and English set-ups.

use crate::spelling::fold;

/// KH Coder's Japanese parts of speech, each with its English in the plural.
pub const PARTS_OF_SPEECH: &[(&str, &str)] = &[
    ("名詞", "nouns"),
    ("サ変名詞", "verbal nouns"),
    ("形容動詞", "adjectival nouns"),
    ("固有名詞", "proper nouns"),
    ("組織名", "organization names"),
    ("人名", "personal names"),
    ("地名", "place names"),
    ("ナイ形容", "stems of nai-adjectives"),
    ("副詞可能", "adverbial nouns"),
    ("未知語", "unknown words"),
    ("タグ", "force-extracted words"),
    ("感動詞", "interjections"),
    ("動詞", "verbs"),
    ("形容詞", "adjectives"),
    ("副詞", "adverbs"),
    ("名詞B", "hiragana nouns"),
    ("動詞B", "hiragana verbs"),
    ("形容詞B", "hiragana adjectives"),
    ("副詞B", "hiragana adverbs"),
    ("名詞C", "single-kanji nouns"),
    ("否定助動詞", "negative auxiliaries"),
    ("形容詞（非自立）", "dependent adjectives"),
    ("その他", "other words"),
];

const ENGLISH: &[&str] = &[
    "Noun",
    "ProperNoun",
    "Foreign",
    "PRP",
    "Adj",
    "Adv",
    "Verb",
    "W",
    "TAG",
];

/// The English for one of KH Coder's Japanese parts of speech, in the plural.
pub fn part_of_speech_gloss(name: &str) -> Option<&'static str> {
    PARTS_OF_SPEECH
        .iter()
        .find(|&&(japanese, _)| japanese == name)
        .map(|&(_, gloss)| gloss)
}

/// Users can define others, so this only tells a list that goes on after a comma from a typo.
pub(crate) fn is_standard(name: &str) -> bool {
    let folded = fold(name);
    let mut names = PARTS_OF_SPEECH
        .iter()
        .map(|(japanese, _)| japanese)
        .chain(ENGLISH);
    names.any(|standard| fold(standard) == folded)
}
