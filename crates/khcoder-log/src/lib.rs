//! The settings of a KH Coder analysis as a typed log.
//!
//! A [`Log`] is a [`Method`] and the [`Settings`] that were stated for it. It is read forgivingly,
//! written in one canonical form, and always valid. What each [`Key`] is called, which methods have
//! it and which [`Value`]s it takes stands in one table, [`Key::spec`]. The [`import`] module makes
//! logs from the files that KH Coder saves.
//!
//! ```
//! use khcoder_log::{Key, Language, Log, Value};
//!
//! let log: Log = "Co-Occurrence Network（Top＝６０、min. TF: 5）".parse()?;
//! assert_eq!(log.to_string(), "共起ネットワーク(最小出現数=5, 上位=60)");
//! assert_eq!(log.get(Key::TopEdges), Some(&Value::Count(60)));
//!
//! let error = "対応分析(最小出現=5)".parse::<Log>().unwrap_err();
//! assert!(error.localized(Language::Japanese).contains("「最小出現数」"));
//! # Ok::<(), khcoder_log::Error>(())
//! ```

mod choice;
mod error;
mod form;
pub mod import;
mod json;
mod language;
mod log;
mod method;
mod parse;
mod part_of_speech;
mod prefix;
mod random;
mod spelling;
mod supplement;
mod table;
mod tag;
mod unstated;
mod value;

pub use choice::Choice;
pub use error::{Error, Position, Problem};
pub use form::Form;
pub use language::{Label, Language};
pub use log::{Log, Settings};
pub use method::Method;
pub use parse::parse_logs;
pub use part_of_speech::{PARTS_OF_SPEECH, part_of_speech_gloss};
pub use supplement::supplement;
pub use table::{Key, Need, Place, Spec};
pub use tag::Tag;
pub use unstated::{Gap, project_gaps};
pub use value::{Decimal, Value};
