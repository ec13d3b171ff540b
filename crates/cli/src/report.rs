//! Everything that goes to standard error, and the exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

/// Prints problems as they occur and remembers whether any was a failure.
#[derive(Default)]
pub struct Report {
    failed: bool,
}

impl Report {
    /// Something that the user should know, and that leaves the exit status at 0.
    pub fn warn(&self, message: impl Display) {
        print("warning", &message.to_string());
    }

    /// A failure that need not stop the other inputs. The exit status will be 1.
    pub fn fail(&mut self, error: impl Into<anyhow::Error>) {
        self.failed = true;
        print("error", &format!("{:#}", error.into()));
    }

    /// The value, or nothing once the error is reported as by [`fail`](Self::fail).
    pub fn check<T>(&mut self, result: Result<T, impl Into<anyhow::Error>>) -> Option<T> {
        result.map_err(|error| self.fail(error)).ok()
    }

    /// Reports the error that ended the command, unless the reader of its output merely left.
    pub fn finish(mut self, outcome: anyhow::Result<()>) -> ExitCode {
        if let Err(error) = outcome
            && error.downcast_ref().map(io::Error::kind) != Some(io::ErrorKind::BrokenPipe)
        {
            self.fail(error);
        }
        ExitCode::from(u8::from(self.failed))
    }
}

/// Replaces the control characters of a user's text, which a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(
        |character: char| character.is_control() && character != '\n',
        "\u{fffd}",
    )
}

/// Says how the work is going.
pub fn inform(message: impl Display) {
    print("info", &message.to_string());
}

fn print(level: &str, message: &str) {
    // If standard error is closed there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{level}: {}", printable(message));
}
