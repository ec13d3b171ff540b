//! The two notations in an export: SQL `INSERT` lines, and Perl hashes inside them.

use std::collections::HashMap;

/// The table of an `INSERT` line, and the rest of the line.
pub(super) fn inserted_table(line: &[u8]) -> Option<(&str, &[u8])> {
    let rest = line.strip_prefix(b"INSERT INTO ")?;
    let end = rest.iter().position(|&byte| byte == b' ' || byte == b'(')?;
    Some((
        str::from_utf8(&rest[..end]).ok()?.trim_matches('`'),
        &rest[end..],
    ))
}

/// One row: ``(`a`,`b`) VALUES ('1','x');``.
pub(super) struct Row<'a> {
    columns: &'a str,
    values: Vec<String>,
}

impl<'a> Row<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let (columns, values) = str::from_utf8(text).ok()?.split_once("VALUES")?;
        let mut chars = values.trim_start().strip_prefix('(')?.chars().peekable();
        let mut values = vec![String::new()];
        let mut is_quoted = false;
        loop {
            let c = match (chars.next()?, is_quoted) {
                ('\\', true) => chars.next()?,
                ('\'', true) if chars.next_if_eq(&'\'').is_some() => '\'',
                ('\'', _) => {
                    is_quoted = !is_quoted;
                    continue;
                }
                (',', false) => {
                    values.push(String::new());
                    continue;
                }
                (' ', false) => continue,
                (')', false) => return Some(Self { columns, values }),
                (c, _) => c,
            };
            values.last_mut()?.push(c);
        }
    }

    pub fn text(&self, column: &str) -> Option<&str> {
        let mut names = self
            .columns
            .split(',')
            .map(|name| name.trim_matches(['`', '(', ')', ' ']));
        self.values
            .get(names.position(|name| name == column)?)
            .map(String::as_str)
    }

    pub fn number(&self, column: &str) -> Option<u32> {
        self.text(column)?.parse().ok()
    }
}

/// Flattens `{'min'=>'5','hinshi'=>{'1'=>1}}` to `min` and `hinshi.1`.
///
/// The hashes that are read hold only numbers and ids, and are one level deep.
pub(super) fn perl_hash(text: &str) -> HashMap<String, String> {
    let unquote = |text: &'_ str| {
        text.trim_matches(['\'', '"', '{', '}', ';', ' '])
            .to_owned()
    };
    let mut entries = HashMap::new();
    let mut prefix = String::new();
    for item in text.split(',') {
        let mut parts = item.rsplit("=>");
        if let (Some(value), Some(key)) = (parts.next(), parts.next()) {
            if let Some(outer) = parts.next() {
                prefix = unquote(outer).chars().take(16).chain(['.']).collect();
            }
            entries.insert(format!("{prefix}{}", unquote(key)), unquote(value));
        }
        if item.contains('}') {
            prefix.clear();
        }
    }
    entries
}
