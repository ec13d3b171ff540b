//! What a long job says on standard error while it runs.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rst_parser::{Phase, Progress};

use crate::report::inform;

const INTERVAL: Duration = Duration::from_secs(30);

pub fn downloading(file: &str) {
    inform(format_args!("downloading {file}"));
}

pub fn translating(backtranslate::Progress { leg, done, total }: backtranslate::Progress) {
    let way = match leg {
        backtranslate::Leg::Forward => "into the pivot",
        backtranslate::Leg::Backward => "back",
    };
    inform(format_args!("{done} of {total} sentences translated {way}"));
}

pub fn phase(phase: Phase) {
    inform(match phase {
        Phase::Pretraining => "pre-training on the copies",
        Phase::Gold => "fine-tuning on the gold documents",
    });
}

/// Prints a line after the first step, after each epoch, and now and then between.
pub fn training(measure: &str) -> impl FnMut(Progress) -> ControlFlow<()> {
    let mut printed: Option<Instant> = None;
    move |Progress {
              step,
              steps,
              epoch,
              loss,
              score,
              time_left,
          }| {
        if score.is_some() || printed.is_none_or(|printed| printed.elapsed() >= INTERVAL) {
            let score = score
                .map(|score| format!(", development {measure} {score:.1}"))
                .unwrap_or_default();
            let minutes = time_left.as_secs().div_ceil(60);
            inform(format_args!(
                "epoch {epoch}, step {step} of {steps}: loss {loss:.3}{score}, {minutes} min left"
            ));
            printed = Some(Instant::now());
        }
        ControlFlow::Continue(())
    }
}
