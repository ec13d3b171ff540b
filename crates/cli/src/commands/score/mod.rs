mod json;
mod sides;
mod table;

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::Context;
use metrics::bootstrap::{Interval, PairedTest, Resampling};
use metrics::{Parseval, Scheme, Scorer, TreeCounts};
use rst_tree::Corpus;

use crate::choices::one_of;
use crate::output::{self, Output};
use crate::report::Report;
use crate::tree_input::View;
use sides::{Scored, Side};

#[derive(clap::Args)]
pub struct Args {
    /// The gold trees: a file, a folder, a GUM checkout, or - for standard input
    gold: PathBuf,
    /// The predicted trees, paired with the gold ones by name
    predicted: PathBuf,
    /// Print one line of JSON, with all counts and tables
    #[arg(long)]
    json: bool,
    /// Standard-Parseval (inner nodes) or Marcu's RST-Parseval (all nodes below the root)
    #[arg(long, default_value = "standard", ignore_case = true, value_parser = one_of(Scheme::ALL, Scheme::name))]
    parseval: Scheme,
    #[command(flatten)]
    view: View,
    /// Add scores within and between sentences
    #[arg(long)]
    by_sentence: bool,
    /// Add a table by relation
    #[arg(long)]
    by_relation: bool,
    /// Add 95% bootstrap intervals
    #[arg(long)]
    intervals: bool,
    /// Add a paired test against a second system's trees
    #[arg(long, value_name = "OTHER")]
    against: Option<PathBuf>,
    /// How many samples intervals and tests draw
    #[arg(long, value_name = "N", default_value_t = Resampling::default().samples)]
    samples: NonZeroU32,
    /// The seed of intervals and tests
    #[arg(long, value_name = "N", default_value_t = Resampling::default().seed)]
    seed: u64,
    /// Write a page for each document, gold beside predicted, into this folder
    #[arg(long, value_name = "DIR")]
    html: Option<PathBuf>,
}

type Measure = fn(&Parseval) -> f64;

const MEASURES: [(&str, Measure); 4] = [
    ("span", Parseval::span),
    ("nuclearity", Parseval::nuclearity),
    ("relation", Parseval::relation),
    ("full", Parseval::full),
];

/// All that is printed. Lists of intervals and tests are in the order of [`MEASURES`].
struct Results<'a> {
    scheme: Scheme,
    signature: String,
    total: TreeCounts,
    documents: &'a [Scored<'a>],
    unscored: Vec<&'a str>,
    intervals: Option<Vec<Interval>>,
    against: Option<Against>,
}

/// The second system, on the documents that were scored for both.
struct Against {
    documents: usize,
    other: Parseval,
    tests: Vec<PairedTest>,
}

pub fn run(args: Args, report: &mut Report) -> anyhow::Result<()> {
    let labels = args.view.label_map()?;
    let scorer = Scorer {
        scheme: args.parseval,
        leaves: args.view.units,
        labels,
    };
    let resampling = Resampling {
        samples: args.samples,
        seed: args.seed,
    };
    // Predictions are usually a plain folder, and then all of it is meant.
    let part_of = |path: &Path| args.view.split.filter(|_| Corpus::is_split(path));

    let gold = Side::read(&args.gold, args.view.split, report)?;
    let predicted = Side::read(&args.predicted, part_of(&args.predicted), report)?;
    let (documents, unscored) = gold.score(&predicted, &scorer, report)?;
    let total: TreeCounts = documents.iter().map(|document| &document.counts).sum();
    let mut signature = scorer.signature(&total);
    if args.intervals || args.against.is_some() {
        signature += &format!("|samples:{}|seed:{}", args.samples, args.seed);
    }
    let intervals = args
        .intervals
        .then(|| intervals(&documents, resampling))
        .transpose()?;
    let against = match &args.against {
        Some(path) => {
            let other = Side::read(path, part_of(path), report)?;
            Some(against(
                &documents,
                &gold.score(&other, &scorer, report)?.0,
                resampling,
            )?)
        }
        None => None,
    };
    if let Some(folder) = &args.html {
        let inputs = [gold.files.as_slice(), &predicted.files].concat();
        write_pages(
            &documents,
            &scorer,
            Output::new(Some(folder.clone()), &inputs)?,
            report,
        )?;
    }

    let (scheme, documents) = (scorer.scheme, documents.as_slice());
    let results = Results {
        scheme,
        signature,
        total,
        documents,
        unscored,
        intervals,
        against,
    };
    output::print(&if args.json {
        json::render(&results)
    } else {
        table::render(&results, &args)
    })
}

fn intervals(documents: &[Scored], resampling: Resampling) -> anyhow::Result<Vec<Interval>> {
    let counts: Vec<_> = documents
        .iter()
        .map(|document| document.counts.parseval())
        .collect();
    MEASURES
        .iter()
        .map(|(_, measure)| Ok(resampling.interval(&counts, measure)?))
        .collect()
}

fn against(first: &[Scored], second: &[Scored], resampling: Resampling) -> anyhow::Result<Against> {
    let second: HashMap<_, _> = second
        .iter()
        .map(|it| (it.gold.name(), it.counts.parseval()))
        .collect();
    let both = |it: &Scored| Some([it.counts.parseval(), *second.get(it.gold.name())?]);
    let pairs: Vec<_> = first.iter().filter_map(both).collect();
    let tests = MEASURES
        .iter()
        .map(|(_, measure)| resampling.paired_test(&pairs, measure));
    Ok(Against {
        documents: pairs.len(),
        other: pairs.iter().map(|pair| pair[1]).sum(),
        tests: tests
            .collect::<Result<_, _>>()
            .context("cannot compare the two systems")?,
    })
}

fn write_pages(
    documents: &[Scored],
    scorer: &Scorer,
    mut output: Output,
    report: &mut Report,
) -> anyhow::Result<()> {
    for document in documents {
        let [gold, predicted] = scorer.prepare(document.gold, document.predicted)?;
        let page = rst_tree::comparison_page(&gold, &predicted)?;
        let name = PathBuf::from(gold.file_stem());
        output.write(Path::new(gold.name()), &name, "html", &page, report)?;
    }
    Ok(())
}
