//! T5 in both directions, on a tiny checkpoint whose vocabulary has no Japanese.
#![cfg(feature = "learned")]

use std::path::Path;

use d2t_generate::learned::{Direction, Model, Pair, Recipe, Trainer, writer_passages};
use khcoder_log::{Key, Language, Log};
use ner_bootstrap::{Extractor, LoadOptions, Precision, Source};

fn pairs() -> Vec<Pair> {
    let pairs = [
        (
            "対応分析(最小出現数=5)",
            "出現回数5回以上の語で対応分析を行った。",
        ),
        (
            "共起ネットワーク(上位=60)",
            "描画数を70として共起ネットワークを描いた。",
        ),
    ];
    pairs
        .map(|(log, text)| Pair {
            log: log.parse().unwrap(),
            text: text.into(),
        })
        .into()
}

fn train(direction: Direction, epochs: usize) -> Model {
    let (folder, mut recipe) = (tempfile::tempdir().unwrap(), Recipe::new(direction));
    recipe.pretrained =
        Source::Folder(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/translators/t5"));
    (
        recipe.schedule.epochs,
        recipe.schedule.pretrained_rate,
        recipe.schedule.rate,
    ) = (epochs, 2e-2, 5e-2);
    Trainer::new(recipe).train(&pairs(), &[], &folder).unwrap();
    Model::load(
        &folder,
        &LoadOptions {
            precision: Precision::F32,
            ..LoadOptions::default()
        },
    )
    .unwrap()
}

#[test]
fn japanese_is_learnt_by_a_model_that_could_not_spell_it() {
    let (pairs, model) = (pairs(), train(Direction::TextToLog, 300));
    let texts: Vec<&str> = pairs.iter().map(|pair| pair.text.as_str()).collect();
    assert_eq!(
        model.generate(&texts).unwrap(),
        pairs
            .iter()
            .map(|pair| pair.log.to_string())
            .collect::<Vec<_>>()
    );
    assert_eq!(
        model.logs(&texts).unwrap(),
        pairs
            .iter()
            .map(|pair| pair.log.clone())
            .collect::<Vec<_>>()
    );
}

#[test]
fn the_grammar_gets_a_log_from_a_model_that_writes_none() {
    let model = train(Direction::TextToLog, 1);
    assert!(model.generate(&["語"]).unwrap()[0].parse::<Log>().is_err());
    assert_eq!(model.logs(&["語", "鯨"]).unwrap().len(), 2);
    assert!(
        train(Direction::LogToText, 1)
            .logs(&["語"])
            .is_err_and(|error| error.to_string().contains("not logs"))
    );
}

#[test]
fn the_writers_text_is_labelled_for_every_setting() {
    let passages = writer_passages(400, 1);
    for &key in Key::ALL.iter().filter(|&&key| key != Key::ThickerLines) {
        assert!(
            passages
                .iter()
                .any(|passage| passage.logs[0].get(key).is_some()),
            "{key}"
        );
    }
    assert!(
        passages
            .iter()
            .all(|passage| passage.for_extractor().unwrap().spans.len()
                >= passage.logs[0].settings().len())
    );
}

#[test]
#[ignore = "downloads multilingual MiniLM"]
fn a_text_with_the_wrong_number_gives_way_to_the_default_writer() {
    let (model, extractor, pairs) = (
        train(Direction::LogToText, 300),
        Extractor::built_in(&Default::default()).unwrap(),
        pairs(),
    );
    let [right, wrong] = [0, 1].map(|index| {
        model
            .describe(&pairs[index].log, Language::Japanese, &extractor)
            .unwrap()
    });
    assert_eq!((right.is_learned, &right.text), (true, &pairs[0].text));
    assert_eq!(
        (wrong.is_learned, wrong.text),
        (
            false,
            d2t_generate::describe(&[pairs[1].log.clone()], Language::Japanese)
        )
    );
}
