use std::path::PathBuf;

use anyhow::Context;
use rst_parser::{ParseOptions, Parser};
use rst_tree::{Format, Leaves};

use crate::choices::one_of;
use crate::compute::{Device, Precision};
use crate::inputs::{self, Input};
use crate::progress;
use crate::report::Report;
use crate::tree_output::TreeOutput;

/// Enough text at a time to keep all cores busy, and little enough that results come steadily.
const BATCH_BYTES: usize = 1 << 19;

#[derive(clap::Args)]
pub struct Args {
    /// Plain text: files, folders of .txt and .edus files, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The format to write
    #[arg(long, value_name = "FORMAT", default_value = "tree", ignore_case = true, value_parser = one_of(Format::ALL, Format::name))]
    to: Format,
    /// Write one file for each input into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What the leaves are [default: what the model was trained on]
    #[arg(long, ignore_case = true, value_parser = one_of(Leaves::ALL, Leaves::name))]
    units: Option<Leaves>,
    /// Each line is one unit, and a blank line ends a paragraph
    #[arg(long)]
    segmented: bool,
    /// A folder that `tsumugi train` wrote [default: the built-in English model]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// The precision of the encoder on a CPU
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    precision: Precision,
    /// Where to run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    device: Device,
}

pub fn run(args: Args, report: &mut Report) -> anyhow::Result<()> {
    let inputs = inputs::expand(&args.inputs, &["txt", "edus"], report);
    let mut output = TreeOutput::new(args.to, args.out.clone(), &inputs)?;
    let options = ParseOptions {
        segmented: args.segmented,
        leaves: args.units,
    };
    let mut inputs = inputs.iter();
    // Loaded once there is a text, so that a mistyped name costs no download.
    let mut loaded = None;
    loop {
        let (batch, texts) = read_batch(&mut inputs, report);
        if batch.is_empty() {
            return Ok(());
        }
        let parser = match &loaded {
            Some(parser) => parser,
            None => loaded.insert(load(&args)?),
        };
        for (input, document) in batch.into_iter().zip(parser.parse_many(&texts, options)) {
            if let Some(document) =
                report.check(document.with_context(|| input.label().display().to_string()))
            {
                output.write(
                    input.label(),
                    &input.name,
                    &document.with_name(input.name.to_string_lossy()),
                    report,
                )?;
            }
        }
    }
}

fn load(args: &Args) -> rst_parser::Result<Parser> {
    let builder = Parser::builder()
        .precision(args.precision.into())
        .device(args.device.into())
        .on_download(&progress::downloading);
    match &args.model {
        Some(folder) => builder.model(folder).build(),
        None => builder.build(),
    }
}

fn read_batch<'a>(
    inputs: &mut impl Iterator<Item = &'a Input>,
    report: &mut Report,
) -> (Vec<&'a Input>, Vec<String>) {
    let read = |input: &Input| {
        rst_parser::read_text(input.open()?).with_context(|| input.label().display().to_string())
    };
    let (mut batch, mut texts, mut bytes) = (Vec::new(), Vec::new(), 0);
    while bytes < BATCH_BYTES
        && let Some(input) = inputs.next()
    {
        if let Some(text) = report.check(read(input)) {
            bytes += text.len();
            batch.push(input);
            texts.push(text);
        }
    }
    (batch, texts)
}
