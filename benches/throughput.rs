//! Does what the job of the same name in `peers.py` does, on the same files. One JSON line per reading.

use std::path::{Path, PathBuf};

use benches::{relative_error, seconds, token_ids};
use clap::Parser;
use metrics::bleu::Bleu;
use serde_json::json;
use tensor_core::{
    Backend, Decoding, DeviceChoice, Params, Pass, Precision, Pretrained, Request, Seq2Seq,
    Tensors, Tuning,
};

const T5_BATCH: usize = 8;

#[derive(Parser)]
struct Args {
    job: Job,
    /// A folder of documents, or for the T5 jobs one with sources.txt
    folder: PathBuf,
    #[arg(long, default_value = benches::ROBERTA_BASE)]
    model: String,
    /// Documents encoded in one call
    #[arg(long, default_value_t = 1)]
    batch: usize,
    #[arg(long, default_value_t = 200)]
    max_tokens: usize,
    /// Neither sample nor compare with f32
    #[arg(long)]
    greedy_only: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
enum Job {
    Encode,
    Finetune,
    Translate,
    FinetuneT5,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let pretrained = benches::fetch(&args.model)?;
    let texts = match args.job {
        Job::Encode | Job::Finetune => rst_tree::find_files(&args.folder, &["txt"])?
            .iter()
            .map(std::fs::read_to_string)
            .collect::<Result<_, _>>()?,
        Job::Translate | Job::FinetuneT5 => lines(&args.folder.join("sources.txt"))?,
    };
    let texts = texts
        .iter()
        .map(|text| token_ids(&pretrained, text))
        .collect::<Result<Vec<_>, _>>()?;
    let texts: Vec<&[u32]> = texts.iter().map(Vec::as_slice).collect();
    let tokens = texts.concat().len() as f64;
    let time = match args.job {
        Job::Encode => return encode(&pretrained, &texts, args.batch),
        Job::Translate => return translate(&pretrained, &texts, &args),
        Job::Finetune => {
            let mut step = benches::training_step(&pretrained, Tuning::Full, DeviceChoice::Cpu)?;
            seconds(&texts, |ids| step(ids))?
        }
        Job::FinetuneT5 => {
            let params = Params::trainable(Tensors::new(), Backend::cpu(Precision::Bf16), 0);
            let model = Seq2Seq::load(&pretrained, Tuning::Full, &params)?;
            let pairs: Vec<_> = texts.iter().map(|&ids| (ids, ids)).collect();
            let mut step = benches::stepper(&params, |batch, pass| model.loss(batch, pass))?;
            seconds(&pairs.chunks(T5_BATCH).collect::<Vec<_>>(), |batch| {
                step(batch)
            })?
        }
    };
    println!(
        "{}",
        json!({"peer": "tsumugi-bf16", "tokens_per_s": tokens / time})
    );
    Ok(())
}

fn lines(path: &Path) -> std::io::Result<Vec<String>> {
    Ok(std::fs::read_to_string(path)?
        .lines()
        .map(String::from)
        .collect())
}

fn encode(pretrained: &Pretrained, documents: &[&[u32]], batch: usize) -> anyhow::Result<()> {
    let first = [&documents[0][..documents[0].len().min(510)]];
    let load = |precision| benches::frozen(pretrained, Backend::cpu(precision));
    let exact = load(Precision::F32)?.encode(&first, &mut Pass::inference())?;
    for (name, precision) in [
        ("tsumugi-bf16", Precision::Bf16),
        ("tsumugi-int8", Precision::Int8),
    ] {
        let encoder = load(precision)?;
        let encode = |texts: &[&[u32]]| encoder.encode(texts, &mut Pass::inference());
        let error = relative_error(&encode(&first)?, &exact)?;
        let time = seconds(&documents.chunks(batch).collect::<Vec<_>>(), |texts| {
            encode(texts).map(drop)
        })?;
        let rate = documents.concat().len() as f64 / time;
        println!(
            "{}",
            json!({"peer": name, "tokens_per_s": rate, "relative_error": error})
        );
    }
    Ok(())
}

fn translate(pretrained: &Pretrained, sources: &[&[u32]], args: &Args) -> anyhow::Result<()> {
    let samples: Vec<String> = benches::ARTICLE
        .split_inclusive('.')
        .map(|text| format!("translate English to German: {}", text.trim()))
        .collect();
    let samples: Vec<&str> = samples.iter().map(String::as_str).collect();
    let load = |precision| Seq2Seq::for_inference(pretrained, Backend::cpu(precision), &samples);
    let request = |(&ids, seed)| Request {
        ids,
        max_tokens: args.max_tokens,
        seed,
    };
    let requests: Vec<_> = sources.iter().zip(0..).map(request).collect();
    let run =
        |model: &Seq2Seq, requests: &[Request], decoding| -> tensor_core::Result<Vec<String>> {
            let outputs = model.generate(requests, decoding)?;
            outputs
                .iter()
                .map(|outputs| pretrained.tokenizer().decode(&outputs[0].ids))
                .collect()
        };
    let int8 = load(Precision::Int8)?;
    let time = |name: &str, decoding| -> anyhow::Result<Vec<String>> {
        run(&int8, &requests[..2], decoding)?;
        let start = std::time::Instant::now();
        let outputs = run(&int8, &requests, decoding)?;
        let rate = requests.len() as f64 / start.elapsed().as_secs_f64();
        println!(
            "{}",
            json!({"peer": "tsumugi-int8", "decoding": name, "sentences_per_s": rate})
        );
        Ok(outputs)
    };
    let ours = time("greedy", Decoding::Greedy)?;
    if args.greedy_only {
        return Ok(());
    }
    time(
        "top-p x4",
        Decoding::TopP {
            p: 0.95,
            samples: 4,
        },
    )?;
    let exact = run(&load(Precision::F32)?, &requests, Decoding::Greedy)?;
    let theirs = lines(&args.folder.join("ctranslate2.txt"))?;
    for (peer, outputs) in [("tsumugi-int8", ours), ("ctranslate2-int8", theirs)] {
        let pairs: Vec<_> = outputs.iter().zip(&exact).collect();
        println!(
            "{}",
            json!({"peer": peer, "bleu_against_f32": Bleu::default().corpus(&pairs).score()})
        );
    }
    Ok(())
}
