//! Logs from the files that KH Coder saves.
//!
//! A plot window saves a [`Figure`] as "R Source". It has the method's options, but not the word
//! selection (unit, frequencies, parts of speech). A project's [`Export`] has the word selection of
//! the last run, whichever analysis that was, so [`Figure::adopt`] takes it only after checking it
//! against the figure's data. Nothing is executed, and no word, variable value or path is kept.
//!
//! ```
//! use khcoder_log::import::Figure;
//!
//! let saved = "d <- NULL\n# END: DATA\nedges <- 60\nth <- -1\ncom_method <- \"com-g\"\n";
//! let figure = Figure::read(saved.as_bytes())?;
//! assert_eq!(
//!     figure.log().to_string(),
//!     "共起ネットワーク(共起関係の種類=語-語, 上位=60, サブグラフ検出=modularity)"
//! );
//! # Ok::<(), khcoder_log::Error>(())
//! ```

mod dump;
mod export;
mod figure;
mod lines;
mod matrix;
mod note;
mod reconcile;
mod script;

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;

pub use export::{Export, MAX_EXPORT_BYTES};
pub use figure::Figure;
pub use note::Note;
pub use reconcile::Agreement;

use crate::{Error, Log, Problem, parse_logs};

/// The largest file of typed logs: room for some 50,000 of them.
pub const MAX_LOG_BYTES: u64 = 16 << 20;
const BUFFER_BYTES: usize = 1 << 16;
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

/// Any input that tells of analyses.
#[derive(Debug)]
pub enum Source {
    /// Typed logs; at least one.
    Logs(Vec<Log>),
    /// An "R Source" file.
    Figure(Figure),
    /// A `.khc` file.
    Export(Export),
}

impl Source {
    /// Reads a file of any of the three kinds, whatever its name.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let open = || {
            let mut file = File::open(path)?;
            match Self::read(&mut file) {
                Err(Error {
                    problem: Problem::ExportNotSeekable,
                    ..
                }) => {
                    file.rewind()?;
                    Export::read(file).map(Self::Export)
                }
                source => source,
            }
        };
        open().map_err(|error| error.in_file(path))
    }

    /// Reads typed logs, of which there must be at least one.
    pub fn typed(text: &str) -> Result<Self, Error> {
        let logs = Some(parse_logs(text)?).filter(|logs| !logs.is_empty());
        Ok(Self::Logs(logs.ok_or(Problem::NoLog)?))
    }

    /// Reads logs or an R file from a stream.
    pub fn read(mut stream: impl Read) -> Result<Self, Error> {
        let mut head = Vec::new();
        stream.by_ref().take(4096).read_to_end(&mut head)?;
        if head.starts_with(ZIP_SIGNATURE) {
            return Err(Problem::ExportNotSeekable.into());
        }
        let whole = BufReader::with_capacity(BUFFER_BYTES, head.as_slice().chain(stream));
        if script::looks_like_r(&head) {
            Figure::read(whole).map(Self::Figure)
        } else {
            read_logs(whole)
        }
    }
}

fn read_logs(stream: impl BufRead) -> Result<Source, Error> {
    let mut bytes = Vec::new();
    if stream.take(MAX_LOG_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_LOG_BYTES {
        return Err(Problem::LogsTooLarge.into());
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(Problem::NotText.into());
    }
    Source::typed(&text)
}

/// What one [`Source`] comes to, given the others.
#[derive(Debug, Default)]
pub struct Resolved {
    /// Its analyses. An export has none.
    pub logs: Vec<Log>,
    /// What the user should know about it.
    pub notes: Vec<Note>,
}

/// Completes each figure with the export that agrees with it. Gives one result for each source.
///
/// Typed logs are left as they are, because they have no data to check an export against.
pub fn resolve(sources: &[Source]) -> Vec<Resolved> {
    let exports: Vec<&Export> = sources
        .iter()
        .filter_map(|source| match source {
            Source::Export(export) => Some(export),
            _ => None,
        })
        .collect();
    let has_figure = sources
        .iter()
        .any(|source| matches!(source, Source::Figure(_)));
    let resolve_one = |source: &Source| match source {
        Source::Logs(logs) => Resolved {
            logs: logs.clone(),
            notes: Vec::new(),
        },
        Source::Figure(figure) => {
            let mut figure = figure.clone();
            let doubt = figure
                .adopt_best(exports.iter().copied())
                .filter(|&best| best != Agreement::Reproduced);
            let notes = doubt
                .map(Note::Selection)
                .into_iter()
                .chain(figure.idle_filters())
                .collect();
            Resolved {
                logs: vec![figure.log],
                notes,
            }
        }
        Source::Export(_) if has_figure => Resolved::default(),
        Source::Export(export) => Resolved {
            logs: Vec::new(),
            notes: vec![Note::LastRun(export.selection().clone())],
        },
    };
    sources.iter().map(resolve_one).collect()
}
