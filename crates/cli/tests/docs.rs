//! The commands in the manual, run on small stand-ins for the files that they name.
#![cfg(unix)]

mod scratch;

use std::fs;
use std::path::{Path, PathBuf};

use scratch::{FIXTURES, Scratch};

/// A later option wins, so these make each command that trains or translates a short one.
const SHORTENED: &str = r#"tsumugi() {
    case "$1" in
    train) "$TSUMUGI" "$@" --encoder fixtures/encoders/roberta --epochs 1 ;;
    train-extractor) "$TSUMUGI" "$@" --encoder fixtures/encoders/xlm-roberta --epochs 1 --lora 4 --writer-passages 2 ;;
    train-writer) "$TSUMUGI" "$@" --base fixtures/translators/t5 --epochs 1 ;;
    augment) "$TSUMUGI" "$@" --forward fixtures/translators/marian --backward fixtures/translators/t5 --copies 1 ;;
    *) "$TSUMUGI" "$@" ;;
    esac
}"#;

/// Each fixture, and the names that the manual has for such a file.
const STAND_INS: [(&str, &str); 10] = [
    (".", "fixtures"),
    ("treebank", "treebank gum german-trees"),
    ("treebank/test", "gold predicted"),
    ("ferry.txt", "article.txt articles/ferry.txt units.edus"),
    (
        "papers/ja-tex-2.pdf",
        "paper.pdf papers/a.pdf ronbun.pdf ronbun/a.pdf",
    ),
    ("khcoder/network.r", "zu1.r"),
    ("khcoder/project.khc", "zu1.khc"),
    ("khcoder/correspondence.r", "zu2.r"),
    (
        "stored/1/passages.jsonl",
        "data/khcoder/train.jsonl data/khcoder/dev.jsonl mine.jsonl pairs.jsonl dev.jsonl",
    ),
    ("treebank/train", "rst-dt"),
];

/// Each page's blocks of code, as lines.
fn blocks() -> Vec<(PathBuf, Vec<String>)> {
    let root = Path::new(FIXTURES).join("..");
    let mut pages = vec![root.join("README.md")];
    for folder in ["docs", "crates"] {
        pages.extend(rst_tree::find_files(root.join(folder), &["md"]).unwrap());
    }
    let of_page = |page: PathBuf| {
        let text = fs::read_to_string(&page).unwrap().replace("\\\n", "");
        let blocks = text.split("```").skip(1).step_by(2);
        blocks
            .map(|block| (page.clone(), block.lines().map(String::from).collect()))
            .collect::<Vec<_>>()
    };
    pages.into_iter().flat_map(of_page).collect()
}

#[test]
#[ignore = "downloads roberta-base and multilingual MiniLM"]
fn every_command_of_the_manual_succeeds() {
    let mut count = 0;
    for (page, lines) in blocks() {
        let commands: Vec<&String> = lines
            .iter()
            .filter(|line| line.starts_with("tsumugi "))
            .collect();
        if commands.is_empty() {
            continue;
        }
        let scratch = Scratch::with(&[]);
        for (fixture, names) in STAND_INS {
            names
                .split(' ')
                .for_each(|name| scratch.copy(fixture, name));
        }
        for command in commands {
            // Several examples in a block train into one folder, and one reads a folder that none made.
            let prepare = match command {
                _ if command.contains("--out my-model") => "rm -rf my-model",
                _ if command.contains("--model my-model") => {
                    "[ -e my-model ] || ln -s fixtures/stored/1/contextual my-model"
                }
                _ => ":",
            };
            let outcome = scratch.shell(&format!("{SHORTENED}\n{prepare}\n{command}"));
            assert_eq!(
                outcome.status,
                0,
                "{}: {command}\n{}",
                page.display(),
                outcome.stderr
            );
            count += 1;
        }
    }
    assert!(count > 30, "only {count} commands were found");
}

#[test]
fn every_example_and_script_that_the_manual_names_exists() {
    let root = Path::new(FIXTURES).join("..");
    let is_example = |name: &str| {
        let folders = [
            "examples",
            "benches",
            "crates/metrics/examples",
            "crates/ner-bootstrap/examples",
        ];
        folders
            .iter()
            .map(|folder| root.join(folder).join(name))
            .any(|path| path.is_dir() || path.with_extension("rs").is_file())
    };
    for (page, lines) in blocks() {
        let words: Vec<&str> = lines
            .iter()
            .flat_map(|line| line.split_whitespace())
            .collect();
        for pair in words.windows(2) {
            let is_path = ["scripts/", "examples/", "benches/", "fixtures/"]
                .iter()
                .any(|folder| pair[1].starts_with(folder));
            let exists = (pair[0] != "--example" || is_example(pair[1]))
                && (!is_path || root.join(pair[1]).exists());
            assert!(exists, "{}: {}", page.display(), pair[1]);
        }
    }
}
