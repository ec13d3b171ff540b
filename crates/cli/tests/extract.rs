//! `train-extractor` and `extract`, on a tiny encoder.

mod scratch;

use std::fs;
use std::path::Path;

use scratch::{Scratch, json};

const DATA: &str = r#"{"text": "The co-occurrence network had the top 60 edges.", "spans": [{"start": 38, "end": 40, "tag": "TOP"}], "logs": ["共起ネットワーク(上位=60)"]}
{"text": "The ferry sailed."}"#;

#[test]
fn a_trained_model_reads_a_folder_past_its_bad_files_and_resumes() {
    let scratch = Scratch::with(&[
        ("data.jsonl", DATA),
        (
            "in/=a.txt",
            "The co-occurrence network had the top 60 edges.",
        ),
        ("in/b.txt", "The ferry sailed."),
    ]);
    let (fixtures, root) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures"),
        scratch.0.path(),
    );
    for name in ["cut.pdf", "locked.pdf", "scanned.pdf"] {
        fs::copy(
            fixtures.join("papers").join(name),
            root.join("in").join(name),
        )
        .unwrap();
    }
    let mut train = scratch.command("train-extractor data.jsonl --out model --lora 0 --rate 5e-3 --epochs 250 --writer-passages 0 --encoder");
    let trained = train
        .arg(fixtures.join("encoders/xlm-roberta"))
        .output()
        .unwrap();
    assert!(trained.status.success(), "{trained:?}");

    let command = "extract in --model model --precision f32 --to csv --out found --lang en";
    let outcome = scratch.run(command);
    assert_eq!(outcome.status, 1);
    for cause in [
        "cut.pdf: the PDF is damaged",
        "locked.pdf: the PDF is locked",
        "scanned.pdf: the PDF has no text",
    ] {
        assert!(outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
    let table = scratch.file("found/analyses.csv");
    assert!(
        table.lines().count() == 3 && table.contains("共起ネットワーク(上位=60)"),
        "{table}"
    );

    // What is kept is used again, and what is damaged is not.
    let kept: Vec<_> = root
        .join("found/.spans")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    kept.iter()
        .for_each(|file| fs::write(file, r#"{"spans": [[]]}"#).unwrap());
    scratch.run(command);
    assert!(!scratch.file("found/analyses.csv").contains("上位=60"));
    kept.iter().for_each(|file| fs::write(file, "{").unwrap());
    scratch.run(command);
    assert_eq!(scratch.file("found/analyses.csv"), table);

    let found = json(
        &scratch
            .run("extract in/=a.txt in/b.txt --shard 1/2 --model model --precision f32 --to json"),
    );
    assert_eq!(found["analyses"][0]["settings"]["上位"], 60);
    assert_eq!(found["analyses"][0]["unstated"][0], "集計単位");

    fs::write(root.join("old.txt"), b"\x91\xce\x89\x9e\x95\xaa\x90\xcd").unwrap();
    assert!(
        scratch
            .run("extract old.txt --model model")
            .stderr
            .contains("--encoding shift_jis")
    );
    assert_eq!(
        scratch
            .run("extract old.txt --model model --encoding CP932")
            .status,
        0
    );
}
