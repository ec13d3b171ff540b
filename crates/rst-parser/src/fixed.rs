//! What a user already knows of a text's tree.

use std::cmp::Reverse;
use std::ops::Range;

use rst_tree::{Document, Unit, is_blank};

use crate::text::Tokens;
use crate::{Error, Result};

/// Parts of a text that the tree must have. Offsets count code points, as `start_char` and
/// `end_char` do in JSON, and may take in the blanks around the words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fixed {
    /// Each of these is one leaf.
    pub units: Vec<Range<usize>>,
    /// Each of these is one node, over any number of leaves.
    pub spans: Vec<Range<usize>>,
}

/// The same, placed among a text's tokens.
#[derive(Default)]
pub(crate) struct Constraints {
    /// Each part as the user gave it, and its bytes without blanks.
    parts: Vec<(Range<usize>, Range<usize>)>,
    /// For each token, whether a unit must start there or must not. Empty if nothing is fixed.
    starts: Vec<Option<bool>>,
}

fn refuse(chars: &Range<usize>, why: &'static str) -> Error {
    Error::Fixed {
        chars: chars.clone(),
        why,
    }
}

impl Constraints {
    pub(crate) fn new(fixed: &Fixed, text: &str, tokens: &Tokens) -> Result<Self> {
        let offsets: Vec<usize> = text
            .char_indices()
            .map(|(byte, _)| byte)
            .chain([text.len()])
            .collect();
        let (mut parts, mut starts) = (Vec::new(), vec![None; tokens.ids.len()]);
        for (index, chars) in fixed.units.iter().chain(&fixed.spans).enumerate() {
            let bytes = offsets
                .get(chars.start)
                .zip(offsets.get(chars.end))
                .map(|(&start, &end)| start..end);
            let bytes = bytes
                .filter(|bytes| !bytes.is_empty())
                .ok_or(refuse(chars, "it is empty, or runs past the text"))?;
            let next = |byte: usize| text.len() - text[byte..].trim_start_matches(is_blank).len();
            let edges = [next(bytes.start), next(bytes.end)];
            if edges[0] == edges[1] {
                return Err(refuse(chars, "it holds only blanks"));
            }
            let [first, after] =
                edges.map(|byte| tokens.bytes.partition_point(|token| token.end <= byte));
            let inside = (first + 1..after)
                .filter(|_| index < fixed.units.len())
                .map(|token| (token, false));
            for (token, is_start) in [(first, true), (after, true)].into_iter().chain(inside) {
                if starts
                    .get_mut(token)
                    .is_some_and(|start| start.replace(is_start) == Some(!is_start))
                {
                    return Err(refuse(chars, "it cuts a fixed unit"));
                }
            }
            parts.push((
                chars.clone(),
                edges[0]..text[..edges[1]].trim_end_matches(is_blank).len(),
            ));
        }
        parts.sort_by_key(|(_, bytes)| (bytes.start, Reverse(bytes.end)));
        let mut open: Vec<usize> = Vec::new();
        for (chars, bytes) in &parts {
            while open.pop_if(|end| *end <= bytes.start).is_some() {}
            if open.last().is_some_and(|&end| end < bytes.end) {
                return Err(refuse(
                    chars,
                    "it overlaps another part without lying inside it",
                ));
            }
            open.push(bytes.end);
        }
        Ok(Self { parts, starts })
    }

    pub(crate) fn start_at(&self, token: usize) -> Option<bool> {
        *self.starts.get(token)?
    }

    /// For each unit, the number of parts that hold both it and the unit before. A tree has every
    /// part just if each span is cut where this is least.
    pub(crate) fn depths(&self, units: &[Unit]) -> Vec<usize> {
        let mut depths = vec![0; units.len()];
        for (_, bytes) in &self.parts {
            let inside = covered(units, bytes);
            depths[inside]
                .iter_mut()
                .skip(1)
                .for_each(|depth| *depth += 1);
        }
        depths
    }

    /// Names a part that the tree could not be given.
    pub(crate) fn check(&self, fixed: &Fixed, document: &Document) -> Result<()> {
        let (units, nodes) = (document.units(), document.tree().nodes());
        for (chars, bytes) in &self.parts {
            let Range { start, end } = covered(units, bytes);
            if start == end
                || units[start].bytes.start != bytes.start
                || units[end - 1].bytes.end != bytes.end
            {
                return Err(refuse(
                    chars,
                    "it starts or ends inside a word, or inside a given line",
                ));
            }
            if end - start > 1 && fixed.units.contains(chars) {
                return Err(refuse(
                    chars,
                    "a unit cannot run over the end of a paragraph or of a given line",
                ));
            }
            if nodes
                .binary_search_by_key(&(start, Reverse(end)), |node| {
                    (node.start, Reverse(node.end))
                })
                .is_err()
            {
                return Err(refuse(chars, "it has over 512 units"));
            }
        }
        Ok(())
    }
}

/// The units that start within `bytes`.
fn covered(units: &[Unit], bytes: &Range<usize>) -> Range<usize> {
    let [start, end] =
        [bytes.start, bytes.end].map(|byte| units.partition_point(|unit| unit.bytes.start < byte));
    start..end
}
