//! One pass over a saved R file that keeps only the assignments and signs that tell of settings.

use std::collections::HashMap;
use std::io::BufRead;

use memchr::memmem;

use super::lines::for_each_line;
use super::matrix::{Column, MatrixSums};
use crate::{Error, Key, Problem};

/// The variables that are read besides those in the table of settings.
const OTHER_NAMES: &[&str] = &[
    "edges",
    "th",
    "com_method",
    "cls_raw",
    "if_cls",
    "rlen1",
    "rlen2",
    "n_org",
    "c",
];
/// No value of a setting is longer.
const MAX_VALUE_BYTES: usize = 80;

/// The right-hand side of an assignment, without quotes or a comment.
#[derive(Debug)]
pub(super) struct Assignment {
    pub line: usize,
    pub value: String,
}

#[derive(Default)]
pub(super) struct Script {
    /// The first unindented assignment to each name after the data. Later and indented ones are
    /// the plotting code's own.
    pub assignments: HashMap<&'static str, Assignment>,
    /// The coefficient that version 2 writes into the call that computes distances.
    pub inline_measure: Option<Assignment>,
    pub columns: Option<Vec<Column>>,
    pub has_variable: bool,
    pub has_query: bool,
    pub is_of_codes: bool,
    /// Version 2 draws networks with igraph, where the stronger edge is thicker, not darker.
    pub draws_with_igraph: bool,
    pub draws_with_ggplot: bool,
    part: Part,
}

#[derive(Default)]
enum Part {
    #[default]
    Start,
    Matrix(MatrixSums),
    Data,
    Settings,
}

impl Script {
    pub fn read(reader: impl BufRead) -> Result<Self, Error> {
        let mut script = Self::default();
        for_each_line(reader, |number, line| {
            script.read_line(number, without_bom(line))
        })?;
        match script.part {
            Part::Settings => Ok(script),
            _ => Err(Problem::NoSettings.into()),
        }
    }

    fn read_line(&mut self, number: usize, line: &[u8]) {
        match line.trim_ascii() {
            b"# END: DATA" => self.part = Part::Settings,
            b"# dpi: short based" => self.is_of_codes = true,
            _ => {}
        }
        let (name, value) = assignment(line).unwrap_or_default();
        self.has_query |= name == "target_words";
        match self.part {
            Part::Start if name == "d" && value.starts_with(b"matrix") => {
                self.part = Part::Matrix(MatrixSums::default());
                self.read_row(memmem::find(value, b"c(").map_or(value, |at| &value[at + 2..]));
            }
            Part::Matrix(_) if name.is_empty() => self.read_row(line),
            Part::Settings => self.read_setting(number, line, name, value),
            _ => self.has_variable |= name == "v0",
        }
    }

    fn read_row(&mut self, line: &[u8]) {
        if let Part::Matrix(sums) = &mut self.part
            && let Some(closing) = sums.add_row(line)
        {
            let closing = String::from_utf8_lossy(closing);
            self.is_of_codes |= closing.contains("byrow=TRUE");
            self.columns = std::mem::take(sums).finish(&closing);
            self.part = Part::Data;
        }
    }

    fn read_setting(&mut self, number: usize, line: &[u8], name: &str, value: &[u8]) {
        self.draws_with_igraph |= line.trim_ascii_start().starts_with(b"plot.igraph(");
        self.draws_with_ggplot |= memmem::find(line, b"geom_edges(").is_some();
        let value = String::from_utf8_lossy(&value[..value.len().min(MAX_VALUE_BYTES)]);
        let keep = |value: &str| Assignment {
            line: number,
            value: value.into(),
        };
        let table_names = Key::ALL.iter().flat_map(|key| key.spec().r_names);
        if let Some(name) = table_names.chain(OTHER_NAMES).find(|&&known| known == name) {
            let literal = value.split(['#', ';']).next().unwrap_or_default();
            self.assignments
                .entry(name)
                .or_insert_with(|| keep(literal.trim().trim_matches(['"', '\''])));
        } else if matches!(name, "d" | "dj")
            && value.to_ascii_lowercase().starts_with("dist(")
            && let Some(measure) = value.split('"').nth(1)
        {
            self.inline_measure.get_or_insert_with(|| keep(measure));
        }
    }
}

/// Whether a file that starts with `head` is R rather than logs.
pub(super) fn looks_like_r(head: &[u8]) -> bool {
    let mut lines = without_bom(head).split(|&byte| byte == b'\n' || byte == b'\r');
    lines.any(|line| assignment(line).is_some())
}

fn without_bom(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line)
}

/// Splits an unindented `name <- value`.
fn assignment(line: &[u8]) -> Option<(&str, &[u8])> {
    let end = line
        .iter()
        .position(|&b| !b.is_ascii_alphanumeric() && b != b'_' && b != b'.')?;
    let value = line[end..]
        .trim_ascii_start()
        .strip_prefix(b"<-")
        .filter(|_| end > 0)?;
    Some((str::from_utf8(&line[..end]).ok()?, value.trim_ascii()))
}
