use std::path::PathBuf;

use rst_tree::Format;

use crate::choices::one_of;
use crate::report::Report;
use crate::tree_input::{Found, TreeInput, View};
use crate::tree_output::TreeOutput;

#[derive(clap::Args)]
pub struct Args {
    /// Trees in rs3, rs4, dis, rsd or JSON: files, folders, a GUM checkout, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The format to write
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = one_of(Format::ALL, Format::name))]
    to: Format,
    /// Write one file for each document into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Make the trees binary
    #[arg(long)]
    binary: bool,
    #[command(flatten)]
    view: View,
}

pub fn run(args: Args, report: &mut Report) -> anyhow::Result<()> {
    let labels = args.view.label_map()?;
    let inputs: Vec<_> = args
        .inputs
        .iter()
        .map(|it| TreeInput::new(it, args.view.split, report))
        .collect();
    let files: Vec<_> = inputs
        .iter()
        .flat_map(|input| input.files.iter().cloned())
        .collect();
    let mut output = TreeOutput::new(args.to, args.out, &files)?;
    if args.view.split.is_none() {
        output.expect(files.len())?;
    }
    for input in &inputs {
        input.read(report, |documents, report| {
            output.expect(documents.len())?;
            for Found {
                source,
                name,
                document,
            } in documents
            {
                let document = document.with_leaves(args.view.units);
                let document = if args.binary {
                    document.to_binary()
                } else {
                    document
                };
                let labelled = match &labels {
                    Some(map) => report.check(map.apply(document)),
                    None => Some(document),
                };
                if let Some(document) = labelled {
                    output.write(&source, &name, &document, report)?;
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}
