use std::collections::BTreeMap;

use rst_tree::Document;

/// Gold and predicted documents matched by name. Every name is in exactly one list, sorted.
#[derive(Clone, Debug, Default)]
pub struct Pairing<'a> {
    /// The gold and the predicted document of each name that both sides have once.
    pub pairs: Vec<(&'a Document, &'a Document)>,
    /// Names with no prediction.
    pub gold_only: Vec<&'a str>,
    /// Names with no gold document.
    pub predicted_only: Vec<&'a str>,
    /// Names that one side has more than once.
    pub repeated: Vec<&'a str>,
}

impl<'a> Pairing<'a> {
    /// Matches documents whose names are equal.
    pub fn by_name(gold: &'a [Document], predicted: &'a [Document]) -> Self {
        let mut by_name: BTreeMap<&str, [Vec<&Document>; 2]> = BTreeMap::new();
        for (side, documents) in [gold, predicted].into_iter().enumerate() {
            for document in documents {
                by_name.entry(document.name()).or_default()[side].push(document);
            }
        }
        let mut pairing = Self::default();
        for (name, [gold, predicted]) in by_name {
            match (&gold[..], &predicted[..]) {
                (&[gold], &[predicted]) => pairing.pairs.push((gold, predicted)),
                (_, []) => pairing.gold_only.push(name),
                ([], _) => pairing.predicted_only.push(name),
                _ => pairing.repeated.push(name),
            }
        }
        pairing
    }
}
