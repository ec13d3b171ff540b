//! A GUM checkout of one document. The input is its CoNLL-U file; after a zero byte its tree
//! may follow, and after another `splits.md`.

#![no_main]

use std::fs;
use std::hint::black_box;
use std::path::PathBuf;
use std::sync::LazyLock;

use rst_tree::{Corpus, Part};

const TREE: &[u8] = include_bytes!("../../../fixtures/trees/bridge.rs4");
const SPLITS: &[u8] = b"## train\n\n  * bridge\n";

static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    let root = tempfile::tempdir().unwrap().keep();
    for folder in ["dep", "rst/rstweb"] {
        fs::create_dir_all(root.join(folder)).unwrap();
    }
    root
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut files = bytes.splitn(3, |&byte| byte == 0);
    for (name, default) in [
        ("dep/bridge.conllu", &[][..]),
        ("rst/rstweb/bridge.rs4", TREE),
        ("splits.md", SPLITS),
    ] {
        fs::write(ROOT.join(name), files.next().unwrap_or(default)).unwrap();
    }
    match Corpus::load(&*ROOT) {
        Ok(corpus) => {
            let documents = Part::ALL.iter().flat_map(|&part| corpus.part(part));
            documents.for_each(tsumugi_fuzz::trees::check);
        }
        Err(error) => drop(black_box(error.to_string())),
    }
});
