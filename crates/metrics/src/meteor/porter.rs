//! Porter's stemmer with NLTK's amendments, which no crate has and METEOR's scores depend on.

const IRREGULAR: &[(&str, &[&str])] = &[
    ("sky", &["sky", "skies"]),
    ("die", &["dying"]),
    ("lie", &["lying"]),
    ("tie", &["tying"]),
    ("news", &["news"]),
    ("inning", &["inning", "innings"]),
    ("outing", &["outing", "outings"]),
    ("canning", &["canning", "cannings"]),
    ("howe", &["howe"]),
    ("proceed", &["proceed"]),
    ("exceed", &["exceed"]),
    ("succeed", &["succeed"]),
];

const PLURALS: &[(&str, &str)] = &[("sses", "ss"), ("ies", "i"), ("ss", "ss"), ("s", "")];

#[rustfmt::skip]
const DOUBLE_SUFFIXES: &[(&str, &str)] = &[
    ("ational", "ate"), ("tional", "tion"), ("enci", "ence"), ("anci", "ance"), ("izer", "ize"),
    ("bli", "ble"), ("entli", "ent"), ("eli", "e"), ("ousli", "ous"), ("ization", "ize"),
    ("ation", "ate"), ("ator", "ate"), ("alism", "al"), ("iveness", "ive"), ("fulness", "ful"),
    ("ousness", "ous"), ("aliti", "al"), ("iviti", "ive"), ("biliti", "ble"), ("fulli", "ful"),
];

#[rustfmt::skip]
const DERIVATIONS: &[(&str, &str)] = &[
    ("icate", "ic"), ("ative", ""), ("alize", "al"), ("iciti", "ic"), ("ical", "ic"), ("ful", ""),
    ("ness", ""),
];

#[rustfmt::skip]
const LAST_SUFFIXES: &[&str] = &[
    "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ion", "ou",
    "ism", "ate", "iti", "ous", "ive", "ize",
];

/// The stem of a lower-case English word, as NLTK's `PorterStemmer` gives it.
pub fn stem(word: &str) -> String {
    if let Some((stem, _)) = IRREGULAR.iter().find(|(_, forms)| forms.contains(&word)) {
        return (*stem).into();
    }
    let mut word = String::from(word);
    if word.chars().count() <= 2 || !word.ends_with(|c: char| c.is_ascii_lowercase()) {
        return word;
    }
    strip_inflection(&mut word);
    replace(&mut word, &[("y", "i")], |stem| {
        stem.chars().count() > 1 && shape(stem).ends_with('c')
    });

    let has_syllable = |stem: &str| measure(stem) > 0;
    replace(&mut word, &[("alli", "al")], has_syllable);
    if word.ends_with("logi") {
        replace(&mut word, &[("ogi", "og")], has_syllable);
    } else {
        replace(&mut word, DOUBLE_SUFFIXES, has_syllable);
    }
    replace(&mut word, DERIVATIONS, has_syllable);
    if let Some(suffix) = LAST_SUFFIXES.iter().find(|&suffix| word.ends_with(suffix)) {
        let admit =
            |stem: &str| measure(stem) > 1 && (*suffix != "ion" || stem.ends_with(['s', 't']));
        replace(&mut word, &[(suffix, "")], admit);
    }
    replace(&mut word, &[("e", "")], |stem| {
        measure(stem) > usize::from(ends_short(stem))
    });
    replace(&mut word, &[("l", "")], |stem| {
        stem.ends_with('l') && measure(stem) > 1
    });
    word
}

fn strip_inflection(word: &mut String) {
    // "ties" and "tied" keep their e.
    let is_one_letter = |stem: &str| stem.chars().count() == 1;
    if !replace(word, &[("ies", "ie")], is_one_letter) {
        replace(word, PLURALS, |_| true);
    }
    if replace(word, &[("ied", "ie")], is_one_letter) || replace(word, &[("ied", "i")], |_| true) {
        return;
    }
    if word.ends_with("eed") {
        replace(word, &[("eed", "ee")], |stem| measure(stem) > 0);
    } else if replace(word, &[("ed", ""), ("ing", "")], |stem| {
        shape(stem).contains('v')
    }) && !replace(word, &[("at", "ate"), ("bl", "ble"), ("iz", "ize")], |_| {
        true
    }) {
        let mut last = word.chars().rev();
        if last.next() == last.next() && shape(word).ends_with('c') {
            if !word.ends_with(['l', 's', 'z']) {
                word.pop();
            }
        } else if measure(word) == 1 && ends_short(word) {
            word.push('e');
        }
    }
}

/// Applies the first rule whose suffix `word` has, if `admit` takes the rest of the word.
fn replace(word: &mut String, rules: &[(&str, &str)], admit: impl Fn(&str) -> bool) -> bool {
    let found = rules
        .iter()
        .find_map(|&(suffix, new)| Some((word.strip_suffix(suffix)?, new)));
    let Some((stem, new)) = found.filter(|&(stem, _)| admit(stem)) else {
        return false;
    };
    word.replace_range(stem.len().., new);
    true
}

/// `c` for each consonant and `v` for each vowel. A y is a vowel after a consonant.
fn shape(word: &str) -> String {
    let mut shape = String::with_capacity(word.len());
    for letter in word.chars() {
        let is_vowel = "aeiou".contains(letter) || (letter == 'y' && shape.ends_with('c'));
        shape.push(if is_vowel { 'v' } else { 'c' });
    }
    shape
}

fn measure(stem: &str) -> usize {
    shape(stem).matches("vc").count()
}

/// Whether the last syllable is short, as in "hop".
fn ends_short(stem: &str) -> bool {
    let shape = shape(stem);
    shape == "vc" || (shape.ends_with("cvc") && !stem.ends_with(['w', 'x', 'y']))
}
