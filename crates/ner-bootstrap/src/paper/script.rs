//! Classes of characters.

/// Whether `c` is Japanese or full-width: of a script that is written without spaces.
pub fn is_wide(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{fe30}'..='\u{fe4f}'
        | '\u{ff01}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

pub fn is_hiragana(c: char) -> bool {
    matches!(c, 'ぁ'..='ゖ')
}

/// The ASCII form of a full-width letter, digit, sign or space; any other character as it is.
pub fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from((c as u32 - 0xfee0) as u8),
        '\u{3000}' | '\u{a0}' => ' ',
        _ => c,
    }
}

pub fn is_digit(c: char) -> bool {
    narrow(c).is_ascii_digit()
}

pub fn is_terminal(c: char) -> bool {
    matches!(narrow(c), '。' | '｡' | '.' | '!' | '?')
}

pub fn is_comma(c: char) -> bool {
    matches!(narrow(c), '、' | '､' | ',' | ';')
}

/// The width of `text` in the columns of a terminal.
pub fn width(text: &str) -> usize {
    text.chars().map(|c| 1 + usize::from(is_wide(c))).sum()
}
