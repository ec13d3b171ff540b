//! Checks against public treebanks, which lie in the folder that `TSUMUGI_CORPORA` names.

use std::fs;
use std::path::{Path, PathBuf};

use rst_tree::{Corpus, Document, Format, Irregularity, Part, find_files, read_bytes, read_file};

fn corpus(name: &str) -> Option<PathBuf> {
    let root = std::env::var_os("TSUMUGI_CORPORA");
    if root.is_none() {
        eprintln!("skipped: TSUMUGI_CORPORA is not set");
    }
    Some(Path::new(&root?).join(name))
}

fn read(path: &Path) -> Document {
    read_file(path).unwrap().documents.remove(0)
}

/// rsd has no place for the relation of a group's first nucleus where it differs from the rest.
fn fits_rsd(path: &Path) -> bool {
    let notices = read_file(path).unwrap().notices;
    notices
        .iter()
        .all(|notice| notice.irregularity != Irregularity::MixedRelations)
}

/// The id, height, head and relation of each row.
fn rsd_columns(rsd: &str) -> Vec<[&str; 4]> {
    let rows = rsd.lines().filter(|line| !line.is_empty());
    rows.map(|row| [0, 2, 6, 7].map(|column| row.split('\t').nth(column).unwrap()))
        .collect()
}

#[test]
fn gum_loads_with_its_split_and_original_spacing() {
    let Some(root) = corpus("gum") else { return };
    let gum = Corpus::load(root).unwrap();
    let sizes = [Part::Train, Part::Dev, Part::Test].map(|part| {
        let documents = gum.part(part);
        (
            documents.len(),
            documents.iter().map(|it| it.units().len()).sum(),
        )
    });
    assert_eq!(sizes, [(177, 23_013), (30, 3_634), (30, 3_518)]);
    assert_eq!(gum.notices.len(), 18, "{:#?}", gum.notices);
    assert!(
        gum.notices
            .iter()
            .all(|notice| notice.irregularity == Irregularity::MaskedText)
    );

    let worship = gum
        .train
        .iter()
        .find(|it| it.name() == "GUM_news_worship")
        .unwrap();
    assert!(
        worship
            .text()
            .contains("is legal\n\nMonday, March 27, 2006\n\n")
    );
    for document in &gum.train {
        let sentences = document
            .units()
            .iter()
            .filter(|unit| unit.starts_sentence)
            .count();
        assert_eq!(
            document.to_sentence_leaves().binary_tree().unit_count(),
            sentences
        );
    }
}

#[test]
fn gum_rs4_converts_to_the_corpus_s_own_dis_and_rsd() {
    let Some(root) = corpus("gum/rst") else {
        return;
    };
    let paths = find_files(root.join("rstweb"), &["rs4"]).unwrap();
    assert_eq!(paths.len(), 255);
    for path in paths {
        let document = read(&path);
        let name = document.name();
        let nary = read(&root.join(format!("lisp_nary/{name}.dis")));
        let binary = read(&root.join(format!("lisp_binary/{name}.dis")));
        let rsd = root.join(format!("dependencies/{name}.rsd"));

        assert!(
            document.tree().simplified() == *nary.tree(),
            "{name}: n-ary"
        );
        assert!(
            document.to_binary().tree() == binary.tree(),
            "{name}: binary"
        );
        assert!(read(&rsd).tree() == nary.tree(), "{name}: from rsd");
        let (ours, theirs) = (
            document.render(Format::Rsd),
            fs::read_to_string(rsd).unwrap(),
        );
        assert_eq!(rsd_columns(&ours).len(), rsd_columns(&theirs).len());
        for (ours, theirs) in rsd_columns(&ours).iter().zip(&rsd_columns(&theirs)) {
            assert_eq!(ours, theirs, "{name}: to rsd");
        }
    }
}

#[test]
fn gum_rs4_keeps_every_line_directly_and_through_json() {
    let Some(root) = corpus("gum/rst/rstweb") else {
        return;
    };
    let sorted_lines = |text: &str| {
        let mut lines: Vec<_> = text.lines().map(|line| line.trim().to_owned()).collect();
        lines.sort();
        lines
    };
    for path in find_files(root, &["rs4"]).unwrap() {
        let document = read(&path);
        let original = fs::read_to_string(&path).unwrap();
        let written = sorted_lines(&document.render(Format::Rs4));
        for (ours, theirs) in written.iter().zip(&sorted_lines(&original)) {
            assert_eq!(ours, theirs, "{path:?}");
        }
        assert_eq!(written.len(), original.lines().count(), "{path:?}");
        let json = document.render(Format::Json);
        assert!(
            read_bytes(json.as_bytes(), "-").unwrap().documents == [document],
            "{path:?}"
        );
    }
}

#[test]
fn every_file_of_the_other_treebanks_gives_a_binary_tree_with_all_its_segments() {
    let treebanks = [
        ("pcc", 176),
        ("pcc-dis", 165),
        ("gcdt", 165),
        ("persian", 150),
        ("rstmulti", 264),
    ];
    for (name, file_count) in treebanks {
        let Some(root) = corpus(name) else { return };
        let paths = find_files(root, rst_tree::EXTENSIONS).unwrap();
        assert_eq!(paths.len(), file_count, "{name}");
        for path in paths {
            let source = fs::read_to_string(&path).unwrap();
            let segments = match path.extension().unwrap().to_str() {
                Some("rs3") => source.matches("<segment").count(),
                Some("dis") => source.matches("(leaf").count(),
                _ => rsd_columns(&source).len(),
            };
            let document = read(&path);
            assert_eq!(document.binary_tree().unit_count(), segments, "{path:?}");
            for format in [Format::Rs3, Format::Dis, Format::Rsd] {
                let again = read_bytes(document.render(format).as_bytes(), "-").unwrap();
                let same = again.documents[0].binary_tree() == document.binary_tree();
                assert!(
                    same || (format == Format::Rsd && !fits_rsd(&path)),
                    "{path:?}: {format}"
                );
            }
        }
    }
}

#[test]
fn gcdt_s_three_formats_hold_the_same_trees() {
    let Some(root) = corpus("gcdt") else { return };
    let [rs3, dis, rsd] = ["rs3", "dis", "rsd"].map(|it| find_files(&root, &[it]).unwrap());
    for ((rs3, dis), rsd) in rs3.iter().zip(&dis).zip(&rsd) {
        assert!(
            read(rs3).binary_tree() == read(dis).binary_tree(),
            "{dis:?}"
        );
        assert!(
            read(rs3).binary_tree() == read(rsd).binary_tree() || !fits_rsd(rs3),
            "{rsd:?}"
        );
    }
}
