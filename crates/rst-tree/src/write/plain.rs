//! The text without its tree.

use std::fmt;

use crate::Document;

pub fn write_text(document: &Document, out: &mut fmt::Formatter) -> fmt::Result {
    let text = document.text();
    write!(
        out,
        "{text}{}",
        if text.ends_with('\n') { "" } else { "\n" }
    )
}

pub fn write_units(document: &Document, out: &mut fmt::Formatter) -> fmt::Result {
    for (index, unit) in document.units().iter().enumerate() {
        let blank_line = if index > 0 && unit.starts_paragraph {
            "\n"
        } else {
            ""
        };
        writeln!(out, "{blank_line}{}", document.unit_line(index))?;
    }
    Ok(())
}
