//! The `tsumugi` command: arguments and printing over the workspace's libraries.

mod choices;
mod commands;
mod compute;
mod inputs;
mod output;
mod progress;
mod report;
mod shard;
mod tree_input;
mod tree_output;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use report::Report;

/// Tensors are large and short-lived, and the system's allocator hands each one back to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// RST discourse parsing, and methods text for KH Coder.
#[derive(Parser)]
#[command(name = "tsumugi", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Parse plain text into RST trees
    Parse(commands::parse::Args),
    /// Train a parser on a treebank
    Train(commands::train::Args),
    /// Make back-translated copies of a treebank to pre-train on
    Augment(commands::augment::Args),
    /// Convert RST trees between formats, or draw them
    Convert(commands::convert::Args),
    /// Write the methods paragraph for KH Coder analyses
    Describe(commands::describe::Args),
    /// Score predicted RST trees against gold ones
    Score(commands::score::Args),
}

fn main() -> ExitCode {
    let mut report = Report::default();
    let outcome = match Cli::parse().command {
        Command::Parse(args) => commands::parse::run(args, &mut report),
        Command::Train(args) => commands::train::run(args, &mut report),
        Command::Augment(args) => commands::augment::run(args, &mut report),
        Command::Convert(args) => commands::convert::run(args, &mut report),
        Command::Describe(args) => commands::describe::run(args, &mut report),
        Command::Score(args) => commands::score::run(args, &mut report),
    };
    report.finish(outcome)
}
