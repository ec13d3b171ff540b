//! A vocabulary for data that a model's own cannot spell.

use std::collections::BTreeSet;

use tensor_core::{Result, Tokenizer};

/// More would be learnt from too few examples in a set of some hundred pairs.
const MERGES: usize = 1500;

/// None if `tokenizer` spells every text. Otherwise the pieces of it that the texts use, each of
/// their characters, and the frequent sequences among them.
pub(super) fn pieces(texts: &[&str], tokenizer: &Tokenizer) -> Result<Option<Vec<String>>> {
    let (mut own, mut has_unknown) = (BTreeSet::new(), false);
    for text in texts {
        for token in tokenizer.encode(text)? {
            let piece = &text[token.bytes];
            if Some(token.id) == tokenizer.unknown() {
                has_unknown = true;
            } else if piece.trim_start().chars().all(char::is_alphabetic) && !piece.is_empty() {
                own.insert(piece);
            }
        }
    }
    if !has_unknown {
        return Ok(None);
    }
    let mut pieces = Tokenizer::learn_pieces(texts, MERGES)?;
    pieces
        .iter()
        .for_each(|piece| _ = own.remove(piece.as_str()));
    pieces.extend(own.into_iter().map(String::from));
    Ok(Some(pieces))
}
