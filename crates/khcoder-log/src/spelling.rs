//! Comparing labels as people type them.

/// Maps a full-width ASCII character or space to its ordinary form.
pub(crate) fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(c as u32 - 0xFEE0).unwrap_or(c),
        '\u{3000}' => ' ',
        _ => c,
    }
}

/// Drops what does not tell labels apart: width, case, spaces, punctuation, and the long-vowel
/// mark, which is both optional (クラスタ) and typed for a dash (語ー語).
pub(crate) fn fold(text: &str) -> String {
    unicode_normalization::UnicodeNormalization::nfkc(text)
        .filter(|&c| (c.is_alphanumeric() && c != 'ー') || c == '>' || c == '<')
        .flat_map(char::to_lowercase)
        .map(|c| if c == '少' { '小' } else { c })
        .collect()
}

/// Folded spellings and what each one names.
pub(crate) struct Lexicon<T>(Vec<(String, T)>);

impl<T: Copy> Lexicon<T> {
    pub(crate) fn new<S>(items: &[T], spellings: impl Fn(T) -> S) -> Self
    where
        S: Iterator<Item = &'static str>,
    {
        let entries = items
            .iter()
            .flat_map(|&item| spellings(item).map(move |s| (fold(s), item)));
        Self(entries.collect())
    }

    /// Everything that `text` names.
    pub(crate) fn find(&self, text: &str) -> impl Iterator<Item = T> {
        let folded = fold(text);
        self.0
            .iter()
            .filter(move |(spelling, _)| *spelling == folded)
            .map(|&(_, item)| item)
    }

    /// The admitted item that is spelled most like `text`, if its similarity (0 to 1) is above `floor`.
    pub(crate) fn nearest(&self, text: &str, floor: f64, admit: impl Fn(T) -> bool) -> Option<T> {
        // No label is longer, and the distance is quadratic.
        let folded: String = fold(text).chars().take(64).collect();
        let mut best = (floor, None);
        for (spelling, item) in self.0.iter().filter(|&&(_, item)| admit(item)) {
            let similarity = strsim::normalized_damerau_levenshtein(&folded, spelling);
            if similarity > best.0 {
                best = (similarity, Some(*item));
            }
        }
        best.1
    }
}

/// The start of a user's text, safe to show in a one-line message.
pub(crate) fn excerpt(text: &str) -> String {
    let mut chars = text
        .trim()
        .chars()
        .map(|c| if c.is_control() { ' ' } else { c });
    let mut start: String = chars.by_ref().take(40).collect();
    if chars.next().is_some() {
        start.push('…');
    }
    start
}
