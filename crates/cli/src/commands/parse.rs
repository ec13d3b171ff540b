use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use rst_parser::{Fixed, ParseOptions, Parser};
use rst_tree::{Format, Leaves};

use crate::choices::one_of;
use crate::compute::Compute;
use crate::encoding::TextEncoding;
use crate::inputs::{self, Input};
use crate::progress;
use crate::report::Report;
use crate::tree_output::TreeOutput;
use tensor_core::Shard;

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
    /// Make the characters from START up to END one leaf, counting as JSON's start_char does. May be repeated
    #[arg(long, value_name = "START-END", value_parser = characters)]
    fix_unit: Vec<Range<usize>>,
    /// Make them one node, over any number of leaves. May be repeated
    #[arg(long, value_name = "START-END", value_parser = characters)]
    fix_span: Vec<Range<usize>>,
    /// Parse text in a script that the model was not trained on, as a multilingual encoder may allow
    #[arg(long)]
    any_script: bool,
    #[command(flatten)]
    encoding: TextEncoding,
    /// A folder that `tsumugi train` wrote [default: the built-in English model]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Do only every Nth input, starting with the Ith
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    #[command(flatten)]
    compute: Compute,
}

pub fn run(args: Args, report: &mut Report) -> anyhow::Result<()> {
    let inputs = inputs::expand(&args.inputs, &["txt", "edus"], report);
    let mut output = TreeOutput::new(args.to, args.out.clone(), &inputs)?;
    output.expect(inputs.len())?;
    let options = ParseOptions {
        segmented: args.segmented,
        leaves: args.units,
        any_script: args.any_script,
    };
    let fixed = Fixed {
        units: args.fix_unit.clone(),
        spans: args.fix_span.clone(),
    };
    let is_free = fixed == Fixed::default();
    anyhow::ensure!(
        is_free || inputs.len() <= 1,
        "--fix-unit and --fix-span take one input"
    );
    let mut inputs = inputs::of_shard(&inputs, args.shard);
    // Loaded once there is a text, so that a mistyped name costs no download.
    let mut loaded = None;
    loop {
        let (batch, texts) = read_batch(&mut inputs, args.encoding, report);
        if batch.is_empty() {
            return Ok(());
        }
        let parser = match &loaded {
            Some(parser) => parser,
            None => loaded.insert(load(&args)?),
        };
        let documents = if is_free {
            parser.parse_many(&texts, options)
        } else {
            vec![parser.parse_around(&texts[0], &fixed, options)]
        };
        for (input, document) in batch.into_iter().zip(documents) {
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

fn characters(text: &str) -> Result<Range<usize>, &'static str> {
    let parse =
        |(start, end): (&str, &str)| Some(start.trim().parse().ok()?..end.trim().parse().ok()?);
    text.split_once('-')
        .and_then(parse)
        .ok_or("expected two offsets, such as 0-42")
}

fn load(args: &Args) -> rst_parser::Result<Parser> {
    let builder = Parser::builder()
        .precision(args.compute.precision.into())
        .device(args.compute.device.into())
        .on_download(&progress::downloading);
    match &args.model {
        Some(folder) => builder.model(folder).build(),
        None => builder.build(),
    }
}

fn read_batch<'a>(
    inputs: &mut impl Iterator<Item = &'a Input>,
    encoding: TextEncoding,
    report: &mut Report,
) -> (Vec<&'a Input>, Vec<String>) {
    let read = |input: &Input| {
        let bytes = input.read(rst_parser::MAX_TEXT_BYTES)?;
        let text =
            encoding
                .to_unicode(bytes)
                .and_then(|bytes| match rst_parser::read_text(&bytes[..]) {
                    Err(error @ rst_parser::Error::Encoding { .. }) => Err(anyhow!(
                        "{error}, or name its encoding, as in --encoding shift_jis"
                    )),
                    other => Ok(other?),
                });
        text.with_context(|| input.label().display().to_string())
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
