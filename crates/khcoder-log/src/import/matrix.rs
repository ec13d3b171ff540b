//! The documents-by-words matrix of an R file, reduced to two sums for each word.

use super::lines::MAX_LINE_BYTES;

/// How often one word occurs in the matrix.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Column {
    pub total: u64,
    pub documents: u64,
}

/// Sums a matrix written as one document to a line: its id, then a count for each word.
#[derive(Default)]
pub(super) struct MatrixSums {
    columns: Vec<Column>,
    is_irregular: bool,
}

impl MatrixSums {
    /// Adds a row, and returns what follows the numbers if the matrix ends on this line.
    pub fn add_row<'a>(&mut self, line: &'a [u8]) -> Option<&'a [u8]> {
        let end = memchr::memchr(b')', line);
        let row = line[..end.unwrap_or(line.len())].trim_ascii();
        // Version 3 starts a row with the comma; version 2 ends a row with it.
        let row = row.strip_prefix(b",").unwrap_or(row);
        let row = row.strip_suffix(b",").unwrap_or(row);
        // The first row has lost its opening, so a row that was cut is not always of full length.
        self.is_irregular |= line.len() >= MAX_LINE_BYTES / 2;
        if !row.is_empty() && !self.is_irregular {
            self.is_irregular = self.add_counts(row).is_none();
        }
        end.map(|end| &line[end..])
    }

    fn add_counts(&mut self, row: &[u8]) -> Option<()> {
        if self.columns.is_empty() {
            self.columns.resize(
                memchr::memchr_iter(b',', row).count() + 1,
                Column::default(),
            );
        }
        let mut index = 0;
        let mut count = 0u32;
        for &byte in row.iter().chain(b",") {
            match byte {
                b',' => {
                    let column = self.columns.get_mut(index)?;
                    column.total += u64::from(count);
                    column.documents += u64::from(count > 0);
                    (index, count) = (index + 1, 0);
                }
                b'0'..=b'9' => {
                    count = count.checked_mul(10)?.checked_add(u32::from(byte - b'0'))?
                }
                b' ' => {}
                _ => return None,
            }
        }
        (index == self.columns.len()).then_some(())
    }

    /// The words' sums, if the rows were as wide as the closing `ncol=` says.
    pub fn finish(self, closing: &str) -> Option<Vec<Column>> {
        let (_, after) = closing.split_once("ncol")?;
        let mut numbers = after
            .split(|c: char| !c.is_ascii_digit())
            .filter(|s| !s.is_empty());
        let width: usize = numbers.next()?.parse().ok()?;
        (!self.is_irregular && width > 1 && width == self.columns.len())
            .then(|| self.columns[1..].to_vec())
    }
}
