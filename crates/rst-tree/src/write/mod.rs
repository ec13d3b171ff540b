//! From documents to text.

mod dis;
pub(crate) mod dis_escape;
mod inventory;
pub(crate) mod json;
mod plain;
mod rs3;
mod rsd;

use std::borrow::Cow;
use std::fmt;

pub use json::JSON_FORMAT;

use crate::names::named_choices;
use crate::{Document, draw};

/// A way to write a document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Format {
    /// A drawing for a terminal.
    #[default]
    Tree,
    /// One line of JSON that holds everything.
    Json,
    /// The XML of RSTTool and rstWeb.
    Rs3,
    /// rs3 with signals and secondary edges.
    Rs4,
    /// The bracketed format of RST-DT.
    Dis,
    /// Dependencies in tab-separated columns.
    Rsd,
    /// A diagram in the classic style, with span bars and arcs.
    Svg,
    /// A self-contained page on which subtrees fold and nodes point at their text.
    Html,
    /// The text alone.
    Text,
    /// One unit a line, and a blank line between paragraphs.
    Edus,
}

named_choices!(Format {
    Tree => "tree", Json => "json", Rs3 => "rs3", Rs4 => "rs4", Dis => "dis", Rsd => "rsd",
    Svg => "svg", Html => "html", Text => "text", Edus => "edus",
});

impl Format {
    /// The usual extension of a file in this format.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Text => "txt",
            _ => self.name(),
        }
    }

    /// Whether several documents can follow each other in one stream.
    pub fn concatenates(self) -> bool {
        matches!(self, Self::Tree | Self::Json | Self::Text | Self::Edus)
    }
}

impl Document {
    /// The document in a format, ending with a line break.
    pub fn render(&self, format: Format) -> String {
        let write = |out: &mut fmt::Formatter| match format {
            Format::Tree => draw::terminal::write(self, out),
            Format::Json => json::write(self, out),
            Format::Rs3 => rs3::write(self, false, out),
            Format::Rs4 => rs3::write(self, true, out),
            Format::Dis => dis::write(self, out),
            Format::Rsd => rsd::write(self, out),
            Format::Svg => draw::svg::write(self, out),
            Format::Html => draw::html::write(self, out),
            Format::Text => plain::write_text(self, out),
            Format::Edus => plain::write_units(self, out),
        };
        fmt::from_fn(write).to_string()
    }
}

/// Any text as one line that is safe between XML or HTML tags and in a double-quoted attribute.
pub(crate) fn markup_safe(text: &str) -> Cow<'_, str> {
    let line = crate::text::one_line(text);
    let escaped = quick_xml::escape::partial_escape(line);
    if escaped.contains('"') {
        escaped.replace('"', "&quot;").into()
    } else {
        escaped
    }
}
