//! Tables 5 and 6 of the KH Coder paper: T5 in both directions, on gold pairs alone and with silver ones.
//!
//! `cargo run --release --example generation_grid -- [DATA] [--papers DIR] [--paper]`
//!
//! Run it again after a kill, and it goes on where it was. Several processes share the runs.

use std::path::{Path, PathBuf};

use clap::Parser;
use d2t_generate::learned::{CrossValidation, Direction, Model, Pair, Recipe, Trainer};
use experiments::grid::Run;
use experiments::silver::{Setup, reporting};
use experiments::table::{Row, Table};
use khcoder_log::Log;
use metrics::Tokenizer;
use metrics::bleu::Bleu;
use metrics::mecab::Segmenter;
use metrics::meteor::Meteor;
use ner_bootstrap::{LoadOptions, Precision, Silver, Source, with_log};
use serde_json::json;
use tensor_core::{Shard, files};

const TEXT_MEASURES: [&str; 6] = [
    "BLEU-1",
    "BLEU-2",
    "BLEU-3",
    "BLEU-4",
    "METEOR",
    "BLEU-4, greedy",
];
const SHOWN: usize = 5;
const SAMPLES: usize = 32;
const LOG_MEASURES: [&str; 6] = [
    "f1-method",
    "f1-options",
    "malformed",
    "f1-method, grammar",
    "f1-options, grammar",
    "malformed, grammar",
];

#[derive(Parser)]
struct Args {
    #[command(flatten)]
    setup: Setup,
    /// The values of θ [default: 0.5, or 0.0 to 0.9 with --paper]
    #[arg(long, value_name = "T,...", value_delimiter = ',')]
    thresholds: Option<Vec<f32>>,
    /// How many of the ten folds to run [default: 1, or 10 with --paper]
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    /// [default: google-t5/t5-small, or sonoisa/t5-base-japanese with --paper]
    #[arg(long, value_name = "NAME")]
    base: Option<String>,
    /// The layers of its encoder and of its decoder [default: 1, or all with --paper]
    #[arg(long, value_name = "N")]
    layers: Option<usize>,
    /// [default: 5, or 50 with --paper]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The peak learning rate [default: 1e-2 of each tensor's size, or an absolute 3e-4 with --paper]
    #[arg(long, value_name = "RATE")]
    rate: Option<f32>,
    /// Add a row to Table 5: the last θ, with the default writer's text for each gold training log too
    #[arg(long)]
    with_writer: bool,
    /// A compiled MeCab dictionary for BLEU and METEOR [default: none, and characters are compared]
    #[arg(long, value_name = "DIR")]
    dictionary: Option<PathBuf>,
    /// Do only every Nth run, starting with the Ith. The same command without it then writes the whole tables
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
}

impl Args {
    fn recipe(&self, direction: Direction) -> Recipe {
        let mut recipe = Recipe::new(direction);
        if !self.setup.paper {
            (recipe.pretrained, recipe.layers) = (Source::parse("google-t5/t5-small"), Some(1));
            (recipe.schedule.epochs, recipe.schedule.pretrained_rate) = (5, 1e-2);
            (
                recipe.batch,
                recipe.swaps_numbers,
                recipe.schedule.averaging,
            ) = (4, true, 0.99);
            (recipe.schedule.relative, recipe.schedule.warm_up) = (true, 0.05);
        }
        recipe.pretrained = self
            .base
            .as_deref()
            .map_or(recipe.pretrained, Source::parse);
        recipe.layers = self.layers.or(recipe.layers);
        recipe.schedule.epochs = self.epochs.unwrap_or(recipe.schedule.epochs);
        recipe.schedule.pretrained_rate = self.rate.unwrap_or(recipe.schedule.pretrained_rate);
        recipe
    }

    fn thresholds(&self) -> Vec<f32> {
        let usual = if self.setup.paper { 0..10u8 } else { 5..6 };
        self.thresholds
            .clone()
            .unwrap_or(usual.map(|tenths| f32::from(tenths) / 10.0).collect())
    }
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let segmenter = args.dictionary.as_ref().map(Segmenter::open).transpose()?;
    let words = segmenter
        .as_ref()
        .map_or(Tokenizer::Characters, Tokenizer::MeCab);
    let gold = args.setup.gold()?;
    let candidates = args.setup.bootstrap(&gold)?.candidates;
    let silver = |threshold| {
        (
            format!("θ={threshold:?}"),
            Pair::all(&Silver::at(threshold, &candidates, with_log).pairs),
        )
    };
    let conditions: Vec<_> = [("gold".into(), Vec::new())]
        .into_iter()
        .chain(args.thresholds().into_iter().map(silver))
        .collect();
    let split = CrossValidation::new(&Pair::all(&gold.pairs), 1);
    let mut folds: Vec<_> = split
        .folds()
        .take(args.folds.unwrap_or(if args.setup.paper { 10 } else { 1 }))
        .collect();
    if let Some(test) = &gold.test {
        folds
            .iter_mut()
            .for_each(|fold| fold.test = Pair::all(test));
    }

    let mut is_own = (0..).map(|index| args.shard.holds(index));
    for (direction, name, measures) in [
        (Direction::LogToText, "table5", &TEXT_MEASURES[..]),
        (Direction::TextToLog, "table6", &LOG_MEASURES),
    ] {
        let (recipe, mut rows) = (args.recipe(direction), Vec::new());
        let extra = conditions
            .last()
            .filter(|_| args.with_writer && direction == Direction::LogToText);
        for ((condition, silver), with_writer) in conditions
            .iter()
            .map(|it| (it, false))
            .chain(extra.map(|it| (it, true)))
        {
            let condition = &format!("{condition}{}", if with_writer { ", writer" } else { "" });
            let mut scores = Vec::new();
            for (number, fold) in (1..).zip(&folds) {
                let mut train = [&fold.train[..], silver].concat();
                train.extend(
                    fold.train
                        .iter()
                        .filter(|_| with_writer)
                        .map(|pair| Pair::by_default_writer(&pair.log)),
                );
                let data =
                    files::checksum(json!([train, split.dev, fold.test]).to_string().as_bytes());
                let run = Run::new(
                    &args.setup.out,
                    &format!("{name}-fold{number}"),
                    json!({ "recipe": recipe, "data": data, "words": words.signature() }),
                );
                if is_own.next() == Some(true) {
                    run.complete(|folder| {
                        eprintln!("{name}, {condition}, fold {number}: {} pairs", train.len());
                        train_and_score(&recipe, [&train, &split.dev, &fold.test], words, folder)
                    })?;
                }
                scores.extend(run.result()?.map(|result| (number, result)));
            }
            rows.push(row("T5", condition, scores));
        }
        if direction == Direction::LogToText {
            let by_writer: fn(&Log) -> String = |log| Pair::by_default_writer(log).text;
            for (name, write) in [
                ("default writer", by_writer),
                ("baseline", d2t_generate::rule_baseline),
            ] {
                let score = |test: &[Pair]| {
                    text_scores(
                        test.iter().map(|pair| write(&pair.log)).collect(),
                        test,
                        words,
                    )
                };
                rows.push(row(
                    "rule",
                    name,
                    (1..)
                        .zip(folds.iter().map(|fold| score(&fold.test)))
                        .collect(),
                ));
            }
        }
        let table = Table {
            measures: measures.into(),
            rows,
        };
        files::replace(
            &args.setup.out.join(name).with_extension("md"),
            &table.to_string(),
        )?;
        files::replace(
            &args.setup.out.join(name).with_extension("json"),
            &format!("{:#}\n", table.to_json()),
        )?;
        println!("{table}");
    }
    Ok(())
}

fn row(system: &str, condition: &str, by_fold: Vec<(u64, Vec<f64>)>) -> Row {
    let (seeds, scores) = by_fold.into_iter().unzip();
    Row {
        system: system.into(),
        condition: condition.into(),
        seeds,
        scores,
    }
}

fn train_and_score(
    recipe: &Recipe,
    [train, dev, test]: [&[Pair]; 3],
    words: Tokenizer,
    folder: &Path,
) -> anyhow::Result<Vec<f64>> {
    if !folder.join("model.json").exists() {
        let trainer = Trainer {
            bleu: Bleu::new(words),
            options: reporting(),
            recipe: recipe.clone(),
        };
        trainer.train(train, dev, folder)?;
    }
    // The precision that the best epoch was chosen in.
    let model = Model::load(
        folder,
        &LoadOptions {
            precision: Precision::Bf16,
            ..LoadOptions::default()
        },
    )?;
    let logs: Vec<String> = test.iter().map(|pair| pair.log.to_string()).collect();
    if recipe.direction == Direction::LogToText {
        let greedy = model.generate(&logs.iter().map(String::as_str).collect::<Vec<_>>())?;
        let ranked = model.texts(
            &test.iter().map(|pair| &pair.log).collect::<Vec<_>>(),
            SAMPLES,
        )?;
        let consensus: Vec<String> = ranked
            .into_iter()
            .map(|texts| texts.into_iter().next().unwrap_or_default())
            .collect();
        for (log, text) in logs.iter().zip(&consensus).take(SHOWN) {
            eprintln!("    {log}: {text}");
        }
        let mut scores = text_scores(consensus, test, words);
        scores.push(text_scores(greedy, test, words)[3]);
        return Ok(scores);
    }
    let texts: Vec<&str> = test.iter().map(|pair| pair.text.as_str()).collect();
    let mut scores = Vec::new();
    for outputs in [
        model.generate(&texts)?,
        model
            .logs(&texts)?
            .iter()
            .map(ToString::to_string)
            .collect(),
    ] {
        let found = metrics::logs::score(
            &logs.iter().zip(&outputs).collect::<Vec<_>>(),
            metrics::logs::PAPER_METHODS,
        )?;
        // Stricter than the paper, which looks only at the method and the brackets.
        let malformed = outputs
            .iter()
            .filter(|output| output.parse::<Log>().is_err())
            .count();
        scores.extend([
            100.0 * found.f1_method(),
            100.0 * found.f1_options(),
            malformed as f64,
        ]);
    }
    Ok(scores)
}

fn text_scores(outputs: Vec<String>, test: &[Pair], words: Tokenizer) -> Vec<f64> {
    let pairs: Vec<_> = outputs
        .iter()
        .zip(test.iter().map(|pair| &pair.text))
        .collect();
    Bleu::new(words)
        .corpus(&pairs)
        .scores()
        .into_iter()
        .chain([100.0 * Meteor::new(words).corpus(&pairs)])
        .collect()
}
