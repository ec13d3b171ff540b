//! The `tsumugi` command: arguments and printing over the workspace's libraries.

mod choices;
mod commands;
mod inputs;
mod output;
mod report;
mod tree_input;
mod tree_output;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use report::Report;

/// RST discourse parsing, and methods text for KH Coder.
#[derive(Parser)]
#[command(name = "tsumugi", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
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
        Command::Convert(args) => commands::convert::run(args, &mut report),
        Command::Describe(args) => commands::describe::run(args, &mut report),
        Command::Score(args) => commands::score::run(args, &mut report),
    };
    report.finish(outcome)
}
