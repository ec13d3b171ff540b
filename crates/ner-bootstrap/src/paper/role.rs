//! Headings, captions and list items, as far as their wording shows them.

use super::script::{is_comma, is_terminal, is_wide, narrow, width};

/// No heading is wider, in columns.
const MAX_HEADING_WIDTH: usize = 80;

const FLOATS: &[&str] = &[
    "図表", "付図", "付表", "図", "表", "写真", "figure", "fig.", "fig", "table", "tab.",
];

const BIBLIOGRAPHIES: &[&str] = &[
    "参考文献",
    "引用文献",
    "文献",
    "参照文献",
    "引用参考文献",
    "参考引用文献",
    "文献一覧",
    "参考文献一覧",
    "文献リスト",
    "references",
    "reference",
    "bibliography",
    "workscited",
    "literaturecited",
];

const SECTIONS: &[&str] = &[
    "概要",
    "要旨",
    "要約",
    "抄録",
    "はじめに",
    "緒言",
    "序論",
    "背景",
    "目的",
    "方法",
    "研究方法",
    "分析方法",
    "結果",
    "考察",
    "結果と考察",
    "結論",
    "結語",
    "まとめ",
    "おわりに",
    "謝辞",
    "注",
    "註",
    "脚注",
    "付記",
    "abstract",
    "summary",
    "introduction",
    "background",
    "method",
    "methods",
    "materialsandmethods",
    "results",
    "discussion",
    "resultsanddiscussion",
    "conclusion",
    "conclusions",
    "notes",
    "acknowledgments",
    "acknowledgements",
];

const APPENDICES: &[&str] = &["付録", "補遺", "appendix", "appendices", "supplementary"];

/// How a paragraph starts, without the differences between full and half width.
fn opening(text: &str) -> String {
    text.trim()
        .chars()
        .take(MAX_HEADING_WIDTH)
        .map(narrow)
        .collect()
}

/// What follows a leading "3", "3.1" or "3-1".
fn after_number(text: &str) -> Option<&str> {
    let mut rest = text;
    loop {
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if !(1..=2).contains(&(rest.len() - after.len())) {
            return None;
        }
        match after.strip_prefix(['.', '-', '−', '‐']) {
            Some(more) if more.starts_with(|c: char| c.is_ascii_digit()) => rest = more,
            _ => return Some(after),
        }
    }
}

fn after_roman(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c| matches!(c, 'I' | 'V' | 'X' | 'Ⅰ'..='Ⅻ'));
    (rest.len() < text.len()).then_some(rest)
}

/// What follows a leading "図1" or "Figure 2".
fn after_float_label(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['【', '[', '<', '〈']);
    let name = FLOATS.iter().find(|name| {
        text.get(..name.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(name))
    })?;
    let number = text[name.len()..].trim_start_matches([' ', '-', '−']);
    let lettered = || after_number(number.strip_prefix(['A', 'B', 'S'])?);
    after_number(number)
        .or_else(lettered)
        .or_else(|| after_roman(number))
}

/// What follows the number of a section: "3.1 ", "Ⅱ.", "第2章".
fn after_section_number(text: &str) -> Option<&str> {
    if let Some(number) = text.strip_prefix('第') {
        let rest = after_number(number.trim_start())?.trim_start();
        return rest.strip_prefix(['章', '節'])?.strip_prefix(' ');
    }
    let rest = after_number(text).filter(|_| !text.starts_with('0'));
    let roman = || after_roman(text).filter(|rest| rest.starts_with('.') || !text.is_ascii());
    Some(rest.or_else(roman)?.strip_prefix(['.', ' '])?.trim_start())
}

/// Whether `text` is only a label and its period: "図1.", "Figure 2.", "3.1.".
pub fn is_label(text: &str) -> bool {
    let text = opening(text);
    let after = [after_float_label, after_number, after_roman];
    after
        .iter()
        .any(|after| after(&text).is_some_and(|rest| rest.trim_start() == "."))
}

/// Whether `text` starts as a caption does, and not as "Figure 2 shows" or "図1 に示す".
pub fn is_caption(text: &str) -> bool {
    let text = opening(text);
    let Some(rest) = after_float_label(&text) else {
        return false;
    };
    let title = rest.trim_start();
    let particles = ['に', 'は', 'の', 'を', 'で', 'と', 'が', 'も', 'へ', 'や'];
    let goes_on = title
        .starts_with(|c: char| c.is_lowercase() || is_comma(c) || "()。・~〜".contains(c))
        || title.starts_with(particles)
        || ["から", "より", "および", "及び", "参照"]
            .iter()
            .any(|word| title.starts_with(word));
    title.is_empty()
        || title.starts_with(['.', ':', '】', ']', '>', '〉'])
        || (rest.starts_with(' ') && !goes_on)
}

/// Whether `text` starts with a bullet or the number of an item.
pub fn is_item(text: &str) -> bool {
    let text = opening(text);
    // A citation that is followed by punctuation stands in a sentence.
    let is_entry = |rest: &str| {
        rest.strip_prefix(']').is_some_and(|rest| {
            rest.trim_start()
                .starts_with(|c| !is_terminal(c) && !is_comma(c))
        })
    };
    let numbered =
        |text: &str, closing| after_number(text).is_some_and(|rest| rest.starts_with(closing));
    text.starts_with(|c| matches!(c, '・' | '•' | '●' | '○' | '■' | '◆' | '※' | '①'..='⑳'))
        || ["- ", "* ", "– "]
            .iter()
            .any(|bullet| text.starts_with(bullet))
        || numbered(text.trim_start_matches(['(', '注']), ')')
        || text
            .strip_prefix('[')
            .and_then(after_number)
            .is_some_and(is_entry)
        || (after_section_number(&text).is_some() && numbered(&text, '.'))
}

/// Whether `text` starts as a footnote or the note under a table does.
pub fn is_note(text: &str) -> bool {
    let text = opening(text);
    let is_mark = |c: char| c.is_ascii_digit() || ".:)".contains(c);
    let is_named = |name| {
        text.strip_prefix(name)
            .is_some_and(|rest| rest.trim_start().starts_with(is_mark))
    };
    text.starts_with(['*', '∗', '†', '‡', '※'])
        || ["注", "(注", "出典", "出所", "Note", "Notes", "Source"]
            .into_iter()
            .any(is_named)
}

/// A heading's letters, without its number, spacing and ornaments.
fn section_name(text: &str) -> String {
    let text = opening(text);
    let name = after_section_number(&text).unwrap_or(&text).chars();
    name.filter(|c| c.is_alphanumeric())
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

pub fn is_bibliography_heading(text: &str) -> bool {
    BIBLIOGRAPHIES.contains(&section_name(text).as_str()) && !text.ends_with(is_terminal)
}

/// Whether `text` is nothing but the name of a usual section.
pub fn is_section_name(text: &str) -> bool {
    let name = section_name(text);
    let is_usual = SECTIONS.contains(&name.as_str()) && !text.ends_with(is_terminal);
    is_usual || is_bibliography_heading(text)
}

/// Whether `text` is short and unpunctuated enough for a heading.
pub fn could_be_heading(text: &str) -> bool {
    text.chars().nth(MAX_HEADING_WIDTH).is_none()
        && width(text) <= MAX_HEADING_WIDTH
        && !text.ends_with(|c| is_comma(c) || matches!(narrow(c), '.' | '。'))
}

/// Whether the whole of `text` is a heading by its number or name.
pub fn is_heading(text: &str) -> bool {
    if !could_be_heading(text) {
        return false;
    }
    let start = opening(text);
    let is_title = |title: &str| title.starts_with(|c: char| c.is_uppercase() || is_wide(c));
    let name = section_name(text);
    after_section_number(&start).is_some_and(is_title)
        || (start.starts_with('#') && start.trim_start_matches('#').starts_with(' '))
        || is_section_name(text)
        || (is_title(&start) && APPENDICES.iter().any(|word| name.starts_with(word)))
}
