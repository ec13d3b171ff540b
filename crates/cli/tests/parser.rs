//! `tsumugi train` and `tsumugi parse`, run in a scratch folder.

mod scratch;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use scratch::{Outcome, Scratch, finish, json};

const ARTICLE: &str = include_str!("../../../fixtures/ferry.txt");
const TREE: &str = include_str!("../../../fixtures/trees/bridge.rs4");
const OTHER_TREE: &str = include_str!("../../../fixtures/trees/chinese.rs3");
const ENCODER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../fixtures/encoders/roberta"
);

/// A folder with a tiny treebank, a tiny encoder and an article.
fn workshop() -> Scratch {
    let scratch = Scratch::with(&[
        ("treebank/a.rs4", TREE),
        ("treebank/b.rs3", OTHER_TREE),
        ("ferry.txt", ARTICLE),
        ("tiny/README", ""),
    ]);
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        fs::copy(
            format!("{ENCODER}/{file}"),
            scratch.0.path().join("tiny").join(file),
        )
        .unwrap();
    }
    scratch
}

fn trained() -> Scratch {
    let scratch = workshop();
    let outcome = scratch.run("train treebank --out model --encoder tiny --epochs 2");
    assert!(
        outcome.stdout.starts_with("development: span"),
        "{}",
        outcome.stderr
    );
    scratch
}

/// Runs a command against a stand-in for the hub that gives every request the same answer, with an
/// empty cache unless `cached`. Also returns the number of requests.
fn with_hub(
    scratch: &Scratch,
    arguments: &str,
    answer: &'static str,
    cached: bool,
) -> (Outcome, usize) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = scratch.command(arguments);
    command
        .env(
            "HF_ENDPOINT",
            format!("http://{}", listener.local_addr().unwrap()),
        )
        .env("NO_PROXY", "*")
        .env_remove("HF_HUB_OFFLINE");
    if !cached {
        command.env("HF_HUB_CACHE", scratch.0.path().join("cache"));
    }
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = (
                sender.send(()),
                stream.read(&mut [0; 4096]),
                stream.write_all(answer.as_bytes()),
            );
        }
    });
    (
        finish(command.spawn().unwrap(), ""),
        requests.try_iter().count(),
    )
}

#[track_caller]
fn assert_fails(outcome: &Outcome, message: &str) {
    assert!(
        outcome.status == 1 && outcome.stderr.contains(message),
        "{}",
        outcome.stderr
    );
}

#[test]
fn offsets_count_the_code_points_of_the_input_as_given() {
    let text = "\u{feff}Café 👍🏽 opened\r\nlate, because <mask> failed.\r\n\r\nIt closed.\r\n";
    let tree = json(&finish(
        trained().start("parse - --model model --to json"),
        text,
    ));
    assert_eq!(tree["text"], text);
    let characters: Vec<char> = text.chars().collect();
    for unit in tree["units"].as_array().unwrap() {
        let [start, end] =
            ["start_char", "end_char"].map(|key| unit[key].as_u64().unwrap() as usize);
        assert_eq!(
            unit["text"],
            characters[start..end].iter().collect::<String>()
        );
    }
}

#[test]
fn bad_files_are_named_and_the_others_are_parsed() {
    let scratch = trained();
    fs::write(scratch.0.path().join("empty.txt"), "\n").unwrap();
    let outcome = scratch.run("parse empty.txt tiny/model.safetensors absent.txt ferry.txt --model model --to rs3 --out trees");
    for message in [
        "empty.txt: there is no text",
        "model.safetensors: this is binary data",
        "cannot read absent.txt",
    ] {
        assert_fails(&outcome, message);
    }
    assert!(scratch.file("trees/ferry.rs3").contains("Otherwise"));
    assert_fails(
        &scratch.run("parse ferry.txt --model model --to text --out ."),
        "that file is an input",
    );
    assert_eq!(scratch.file("ferry.txt"), ARTICLE);
}

#[test]
fn a_missing_model_or_network_is_named() {
    let scratch = workshop();
    assert_fails(
        &scratch.run("parse ferry.txt --model absent"),
        "absent is not a model folder: it does not exist",
    );
    assert_fails(
        &with_hub(&scratch, "parse ferry.txt", "", false).0,
        "cannot be downloaded; check the network",
    );
    let not_found = "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
    let outcome = with_hub(
        &scratch,
        "train treebank --out model --encoder no/such",
        not_found,
        false,
    )
    .0;
    assert_fails(&outcome, "no/such is neither a folder nor a hub model");
    let mut offline = scratch.command("parse ferry.txt");
    offline
        .env("HF_HUB_OFFLINE", "1")
        .env("HF_HUB_CACHE", scratch.0.path().join("cache"));
    assert_fails(
        &finish(offline.spawn().unwrap(), ""),
        "HF_HUB_OFFLINE forbids",
    );
    if !cfg!(feature = "cuda") {
        assert_fails(
            &scratch.run("parse ferry.txt --device cuda"),
            "--features cuda",
        );
    }
}

#[test]
fn killed_training_resumes_to_the_same_model() {
    let scratch = workshop();
    let train = |folder| {
        format!("train treebank --out {folder} --encoder tiny --epochs 25 --parser shift-reduce")
    };
    let mut child = scratch.start(&train("killed"));
    let lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(
        lines
            .map(Result::unwrap)
            .any(|line| line.contains("epoch 3"))
    );
    child.kill().unwrap();
    child.wait().unwrap();
    let [killed, whole] = ["killed", "whole"].map(|folder| {
        scratch.run(&train(folder));
        scratch.file(&format!("{folder}/model.json"))
    });
    assert_eq!(killed, whole, "the manifest holds the weights' checksum");
}

#[test]
#[ignore = "downloads roberta-base"]
fn the_english_model_parses_an_article_however_it_is_typed_and_then_needs_no_network() {
    let scratch = workshop();
    let outcome = scratch.run("parse ferry.txt --to rsd");
    let relation_of = |start: &str| {
        let line = outcome
            .stdout
            .lines()
            .find(|line| line.contains(&format!("\t{start}")));
        line.unwrap_or_else(|| panic!("no unit starts with {start:?}\n{}", outcome.stderr))
            .split('\t')
            .nth(7)
            .unwrap()
    };
    assert_eq!(
        relation_of("Island ferry returns"),
        "organization-heading_r"
    );
    assert_eq!(relation_of("to catch the first"), "purpose-goal_r");
    assert_eq!(
        relation_of("Although the council"),
        "adversative-concession_r"
    );
    assert_eq!(relation_of("If the regional"), "contingency-condition_r");

    let retyped = format!(
        "\u{feff}{}",
        ARTICLE
            .replace(" the s", " the\ns")
            .replace(" and ", "\nand ")
            .replace('\n', "\r\n")
    );
    fs::write(scratch.0.path().join("retyped.txt"), retyped).unwrap();
    let (again, requests) = with_hub(&scratch, "parse retyped.txt --to rsd", "", true);
    assert_eq!((&again.stdout, requests), (&outcome.stdout, 0));
}
