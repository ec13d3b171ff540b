//! A checkout of the GUM repository.

use std::collections::HashMap;
use std::path::Path;

use super::{Corpus, Part, is_masked, spacing};
use crate::read::read_text;
use crate::{Error, Irregularity, Notice, find_files, read_file};

const SPLITS: &str = "splits.md";
const TREES: &str = "rst/rstweb";

pub fn is_checkout(root: &Path) -> bool {
    root.join(SPLITS).is_file() && root.join(TREES).is_dir()
}

pub fn load(root: &Path) -> Result<Corpus, Error> {
    let splits = read_text(&root.join(SPLITS))?;
    let parts = parts_by_name(&splits);
    let mut corpus = Corpus::default();
    for path in find_files(root.join(TREES), &["rs4", "rs3"])? {
        let Some(&part) = parts.get(crate::document_name(&path).as_str()) else {
            corpus
                .notices
                .push(Notice::about(&path, Irregularity::OutsideSplit, 1));
            continue;
        };
        let reading = read_file(&path)?;
        corpus.notices.extend(reading.notices);
        for mut document in reading.documents {
            let conllu = root.join("dep").join(format!("{}.conllu", document.name()));
            if !is_masked(&document) && !spacing::restore(&mut document, &read_text(&conllu)?) {
                corpus
                    .notices
                    .push(Notice::about(&conllu, Irregularity::SpacingUnavailable, 1));
            }
            corpus.add(part, document, &path);
        }
    }
    Ok(corpus)
}

/// `splits.md` has a heading for each part and a bullet for each document.
fn parts_by_name(splits: &str) -> HashMap<&str, Part> {
    let mut parts = HashMap::new();
    let mut current = None;
    for line in splits.lines().map(str::trim) {
        if let Some(heading) = line.strip_prefix("##") {
            current = heading.trim().parse().ok();
        } else if let Some((name, part)) = line.strip_prefix('*').zip(current) {
            parts.insert(name.trim(), part);
        }
    }
    parts
}
