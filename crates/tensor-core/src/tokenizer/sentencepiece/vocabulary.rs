//! The ids of pieces, and the text of ids.

use std::collections::HashMap;
use std::path::Path;

use super::SPACE;
use super::proto::Role;
use crate::tokenizer::SPECIAL_NAMES;
use crate::{Error, Result};

pub(super) struct Vocabulary {
    entries: HashMap<String, (u32, Role)>,
    /// What each id that is not special writes.
    spellings: HashMap<u32, Vec<u8>>,
    pub unknown: u32,
}

/// Whether `transformers` makes a special token of this piece, whatever its role in the model.
pub(super) fn is_special(name: &str) -> bool {
    SPECIAL_NAMES.contains(&name) || name.trim_start_matches(SPACE).starts_with("<extra_id_")
}

impl Vocabulary {
    /// `path` is for messages.
    pub(super) fn new(
        pieces: impl Iterator<Item = ((String, Role), u32)>,
        path: &Path,
    ) -> Result<Self> {
        let (mut entries, mut spellings) = (HashMap::new(), HashMap::new());
        for ((name, role), id) in pieces {
            let role = if is_special(&name) {
                Role::Special
            } else {
                role
            };
            let spelling = match role {
                Role::Special => None,
                Role::Byte => (name.get(3..5))
                    .and_then(|digits| u8::from_str_radix(digits, 16).ok())
                    .map(|byte| vec![byte]),
                _ => Some(name.replace(SPACE, " ").into_bytes()),
            };
            spellings.extend(spelling.map(|spelling| (id, spelling)));
            entries.insert(name, (id, role));
        }
        let (unknown, _) = *(entries.get("<unk>").or(entries.get("[UNK]")))
            .ok_or_else(|| Error::damaged(path)("it has neither <unk> nor [UNK]"))?;
        Ok(Self {
            entries,
            spellings,
            unknown,
        })
    }

    /// The id of a piece of text.
    pub(super) fn id(&self, piece: &str) -> Option<u32> {
        let &(id, role) = self.entries.get(piece)?;
        matches!(role, Role::Normal | Role::UserDefined).then_some(id)
    }

    /// The id of an entry of any role.
    pub(super) fn named(&self, name: &str) -> Option<u32> {
        self.entries.get(name).map(|&(id, _)| id)
    }

    pub(super) fn byte_id(&self, byte: u8) -> u32 {
        self.named(&format!("<0x{byte:02X}>"))
            .unwrap_or(self.unknown)
    }

    /// Ids after the last piece, such as T5's `<extra_id_0>`, are special and write nothing.
    pub(super) fn decode(&self, ids: &[u32]) -> String {
        let spellings = ids.iter().filter_map(|id| self.spellings.get(id));
        let bytes: Vec<u8> = spellings.flatten().copied().collect();
        String::from_utf8_lossy(&bytes).trim_matches(' ').into()
    }
}
