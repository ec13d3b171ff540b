//! Numbers in digits, kanji and English words. The text is in NFKC.

use std::sync::LazyLock;

use regex::Regex;

use crate::pattern;

const KANJI_DIGITS: &str = "〇一二三四五六七八九";
const SMALL: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = [
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];

static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
    let word = format!(
        r"(?-u:\b)(?:{}|{}|hundred|thousand|once|twice|single)(?-u:\b)",
        SMALL.join("|"),
        TENS.join("|")
    );
    pattern(&format!(
        r"(?i)(?:[0-9]+(?:,[0-9]{{3}})*(?:\.[0-9]+)?|[{KANJI_DIGITS}十百千万])+|{word}(?:(?:[ -]| and ){word})*"
    ))
});
static DECIMAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]*[.,・][0-9]+|[0-9]+"));

/// Each whole number in `text`.
pub(super) fn whole_numbers(text: &str) -> Vec<u32> {
    let read = |number: &str| {
        if number.starts_with(|c: char| c.is_ascii_alphabetic()) {
            in_words(number)
        } else {
            in_figures(number)
        }
    };
    WHOLE
        .find_iter(text)
        .filter_map(|number| read(number.as_str()))
        .collect()
}

/// The first number in `text`, which may be written `.15` or `0,15`.
pub(super) fn decimal(text: &str) -> Option<f64> {
    let digit = |c: char| {
        KANJI_DIGITS
            .chars()
            .zip('0'..)
            .find(|&(kanji, _)| kanji == c)
            .map_or(c, |(_, digit)| digit)
    };
    DECIMAL
        .find(&text.chars().map(digit).collect::<String>())?
        .as_str()
        .replace([',', '・'], ".")
        .parse()
        .ok()
}

fn in_figures(number: &str) -> Option<u32> {
    let (mut total, mut digits) = (0u32, None::<u32>);
    for c in number.chars().filter(|&c| c != ',') {
        match c {
            '万' => {
                total = total
                    .checked_add(digits.take().unwrap_or(0))?
                    .max(1)
                    .checked_mul(10_000)?
            }
            '十' | '百' | '千' => {
                let unit = 10u32.pow(1 + "十百千".chars().position(|own| own == c)? as u32);
                total = total.checked_add(digits.take().unwrap_or(1).checked_mul(unit)?)?;
            }
            _ => {
                let digit = c
                    .to_digit(10)
                    .or_else(|| Some(KANJI_DIGITS.chars().position(|own| own == c)? as u32))?;
                digits = Some(digits.unwrap_or(0).checked_mul(10)?.checked_add(digit)?);
            }
        }
    }
    total.checked_add(digits.unwrap_or(0))
}

fn in_words(number: &str) -> Option<u32> {
    let (mut total, mut group) = (0u32, 0u32);
    for word in number.to_lowercase().split([' ', '-']) {
        let place = |words: &[&str]| {
            words
                .iter()
                .position(|&own| own == word)
                .map(|index| index as u32)
        };
        match word {
            "and" => {}
            "once" | "single" => group = 1,
            "twice" => group = 2,
            "hundred" => group = group.max(1).checked_mul(100)?,
            "thousand" => total = std::mem::take(&mut group).max(1).checked_mul(1000)?,
            _ => {
                group =
                    group.checked_add(place(&SMALL).or_else(|| Some(10 * (place(&TENS)? + 2)))?)?
            }
        }
    }
    total.checked_add(group)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_write_them() {
        let cases = [
            ("1,200回", 1200),
            ("二十五", 25),
            ("一五〇", 150),
            ("1万2千", 12_000),
            ("百", 100),
            ("Twenty-five", 25),
            ("one hundred and twenty", 120),
            ("twice", 2),
        ];
        for (text, number) in cases {
            assert_eq!(whole_numbers(text), [number], "{text}");
        }
        assert!(whole_numbers("0.2, often, 99999999999").is_empty());
        assert_eq!(
            [".15", "0,2", "〇・三"].map(decimal),
            [0.15, 0.2, 0.3].map(Some)
        );
    }
}
