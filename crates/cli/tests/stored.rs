//! A sample of each stored format, which every later version must open.

mod scratch;

use scratch::{Scratch, assert_says};

/// The samples are used in place, since a model's encoder is given by a relative path.
fn run(scratch: &Scratch, arguments: &str) -> scratch::Outcome {
    let mut command = scratch.command(arguments);
    let outcome = scratch::finish(
        command
            .current_dir(scratch.0.path().join("stored/1"))
            .spawn()
            .unwrap(),
        "",
    );
    assert_says(&outcome, 0, "");
    outcome
}

fn samples() -> Scratch {
    let scratch = Scratch::with(&[]);
    scratch.copy(".", ".");
    scratch
}

#[test]
fn each_parser_gives_the_tree_that_was_stored_with_it() {
    let scratch = samples();
    for parser in ["contextual", "top-down", "shift-reduce"] {
        let parsed = run(
            &scratch,
            &format!("parse ferry.edus --segmented --model {parser} --precision f32 --to dis"),
        );
        assert_eq!(
            parsed.stdout,
            run(&scratch, &format!("convert {parser}.json --to dis")).stdout
        );
        run(
            &scratch,
            &format!("parse ferry.edus --model {parser} --precision int8"),
        );
    }
}

#[test]
fn the_tagger_its_cache_and_a_log_open() {
    let scratch = samples();
    let log: khcoder_log::Log = serde_json::from_str(&scratch.file("stored/1/log.json")).unwrap();
    for cache in ["spans", "fresh"] {
        let found = run(
            &scratch,
            &format!("extract paper.txt --model tagger --precision f32 --to log --cache {cache}"),
        );
        assert_eq!(found.stdout, format!("{log}\n"));
    }
    assert_eq!(
        std::fs::read_dir(scratch.0.path().join("stored/1/spans"))
            .unwrap()
            .count(),
        1
    );
}

#[test]
fn the_writer_begins_the_sentence_that_it_learnt() {
    let options = ner_bootstrap::LoadOptions::default();
    let writer = d2t_generate::learned::Model::load(
        format!("{}/stored/1/writer", scratch::FIXTURES),
        &options,
    );
    let texts = writer
        .unwrap()
        .generate(&["共起ネットワーク(上位=60)"])
        .unwrap();
    assert!(texts[0].starts_with("The c"), "{texts:?}");
}

#[test]
fn a_checkpoint_resumes_on_its_passages() {
    let arguments =
        "--encoder ../../encoders/xlm-roberta --lora 1 --layers 1 --writer-passages 0 --epochs 60";
    let outcome = run(
        &samples(),
        &format!("train-extractor passages.jsonl --out unfinished {arguments}"),
    );
    assert!(
        outcome.stderr.contains("step 60 of 60") && !outcome.stderr.contains("step 1 of"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_folder_of_copies_goes_on_from_its_translations() {
    let scratch = samples();
    let translators =
        "--forward ../../translators/marian --backward ../../translators/t5 --precision f32";
    let written = || {
        let files = rst_tree::find_files(
            scratch.0.path().join("stored/1/copies/.translations"),
            &["json"],
        )
        .unwrap();
        files
            .iter()
            .map(|file| file.metadata().unwrap().modified().unwrap())
            .collect::<Vec<_>>()
    };
    let times = written();
    let before = scratch.file("stored/1/copies/tap.bt01.json");
    run(
        &scratch,
        &format!("augment corpus --out copies --copies 1 --samples 1 --unfiltered {translators}"),
    );
    assert_eq!(written(), times, "a translation was made again");
    assert_eq!(scratch.file("stored/1/copies/tap.bt01.json"), before);
}
