//! `matrix.bin`: the cost of one word following another.

use std::path::Path;

use super::lexicon::Entry;
use crate::ResourceError;

pub(super) struct Connections {
    right_ids: usize,
    left_ids: usize,
    /// The whole file: the two sizes, then a row of costs for each left id.
    bytes: Vec<u8>,
}

impl Connections {
    pub fn open(file: &Path) -> Result<Self, ResourceError> {
        let bytes = std::fs::read(file).map_err(ResourceError::unreadable(file))?;
        let size = |index| {
            bytes
                .as_chunks()
                .0
                .get(index)
                .map_or(0, |&b| u16::from_le_bytes(b).into())
        };
        let (right_ids, left_ids): (usize, usize) = (size(0), size(1));
        if right_ids * left_ids == 0 || bytes.len() / 2 != 2 + right_ids * left_ids {
            return Err(ResourceError::bad_dictionary(file));
        }
        Ok(Self {
            right_ids,
            left_ids,
            bytes,
        })
    }

    pub fn covers(&self, entry: &Entry) -> bool {
        usize::from(entry.left_id) < self.left_ids && usize::from(entry.right_id) < self.right_ids
    }

    /// The cost of a word with `left_id`, as a function of the right id of the word before it.
    pub fn costs_before(&self, left_id: u16) -> impl Fn(u16) -> i16 {
        let row = &self.bytes.as_chunks().0[2 + usize::from(left_id) * self.right_ids..];
        move |right_id| i16::from_le_bytes(row[usize::from(right_id)])
    }
}
