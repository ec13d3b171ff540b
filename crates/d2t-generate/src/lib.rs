//! A paper's methods sentences from KH Coder logs.
//!
//! [`describe`] writes a paragraph in academic Japanese or English that states every setting of its
//! logs and nothing else, and [`caption`] does so for one figure. [`checklist`] says what a reader
//! would still need. [`rule_baseline`] is the template that Morita et al. compare their model with.
//!
//! ```
//! use d2t_generate::khcoder_log::{Language, Log};
//!
//! let log: Log = "共起ネットワーク(最小出現数=5, 係数=Jaccard, 上位=60)".parse()?;
//! assert_eq!(
//!     d2t_generate::describe(&[log], Language::Japanese),
//!     "KH Coderを用いて共起ネットワーク分析を行った。分析対象は出現回数が5回以上の語に限定した。\
//!      共起の強さの指標にはJaccard係数を用い、描画する共起関係は上位60本とした。"
//! );
//! # Ok::<(), d2t_generate::khcoder_log::Error>(())
//! ```

mod baseline;
mod caption;
mod checklist;
#[cfg(feature = "learned")]
pub mod learned;
mod writer;

pub use baseline::rule_baseline;
pub use caption::caption;
pub use checklist::checklist;
pub use khcoder_log;
pub use writer::{describe, describe_selection};
