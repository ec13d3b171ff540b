//! Cutting a text of any length into overlapping windows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// How long windows are, and how much neighbours share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Windowing {
    /// The most tokens in a window, counting the two special ones. An encoder with a lower limit
    /// of its own uses that.
    pub tokens: usize,
    /// The tokens that two neighbours both read. Each token's vector comes from the one in which
    /// it is further from the edge.
    pub shared: usize,
}

/// The tokens that one window reads, and those among them that take their vectors from it.
#[derive(Debug)]
pub(super) struct Window {
    pub read: Range<usize>,
    pub kept: Range<usize>,
}

impl Windowing {
    pub(super) fn is_valid(self) -> bool {
        self.tokens > self.shared.saturating_add(2)
    }

    /// The fewest windows that cover `length` tokens. They are equally long, so that the last is
    /// not left with a few tokens and no context.
    pub(super) fn cut(self, length: usize) -> impl Iterator<Item = Window> {
        let distinct = length.saturating_sub(self.shared);
        let count = distinct
            .div_ceil(self.tokens - 2 - self.shared)
            .max(usize::from(length > 0));
        let start = move |index: usize| index * distinct / count;
        let handover = move |index| match index {
            0 => 0,
            _ if index == count => length,
            _ => start(index) + self.shared / 2,
        };
        (0..count).map(move |index| Window {
            read: start(index)..length.min(start(index + 1) + self.shared),
            kept: handover(index)..handover(index + 1),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_token_is_kept_once_from_a_window_that_reads_it() {
        for (tokens, shared) in [(3, 0), (8, 5), (16, 3), (64, 30)] {
            for length in 0..300 {
                let mut next = 0;
                for Window { read, kept } in (Windowing { tokens, shared }).cut(length) {
                    assert!(
                        read.len() + 2 <= tokens
                            && read.start <= kept.start
                            && kept.end <= read.end
                    );
                    assert_eq!(kept.start, next);
                    next = kept.end;
                }
                assert_eq!(next, length);
            }
        }
    }
}
