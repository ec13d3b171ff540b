//! A table as a picture.

use std::fmt::{self, Write};

use quick_xml::escape::escape;

use crate::table::{Row, Summary, Table};

const COLOURS: [&str; 4] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"];
const MARGIN: f64 = 48.0;
const PLOT_HEIGHT: f64 = 220.0;
const CONDITION_WIDTH: f64 = 56.0;
/// Systems stand this far apart, so that their error bars do not hide each other.
const DODGE: f64 = 8.0;

/// An SVG with a panel for each measure: conditions across, and for each system its means with
/// bars of one deviation. Every system must have the same conditions.
pub fn svg(table: &Table) -> String {
    let systems: Vec<&[Row]> = table.rows.chunk_by(|a, b| a.system == b.system).collect();
    let conditions = systems.first().map_or(0, |rows| rows.len());
    let panel_width = MARGIN + CONDITION_WIDTH * conditions as f64;
    let (width, height) = (
        panel_width * table.measures.len() as f64 + MARGIN / 2.0,
        PLOT_HEIGHT + 2.5 * MARGIN,
    );
    let write = |out: &mut fmt::Formatter| {
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="12" text-anchor="middle">"#
        )?;
        writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
        for (measure, name) in table.measures.iter().enumerate() {
            let left = MARGIN + panel_width * measure as f64;
            writeln!(out, r#"<g transform="translate({left} {MARGIN})">"#)?;
            label(out, (panel_width - MARGIN) / 2.0, -16.0, "black", name)?;
            panel(out, &systems, measure, panel_width - MARGIN)?;
            writeln!(out, "</g>")?;
        }
        for (index, (rows, colour)) in systems.iter().zip(COLOURS.iter().cycle()).enumerate() {
            let x = 2.0 * MARGIN * (index + 1) as f64;
            label(
                out,
                x,
                height - 20.0,
                colour,
                &format!("● {}", rows[0].system),
            )?;
        }
        writeln!(out, "</svg>")
    };
    fmt::from_fn(write).to_string()
}

fn panel(out: &mut impl Write, systems: &[&[Row]], measure: usize, width: f64) -> fmt::Result {
    let ends = |it: Summary| [-1.0, 1.0].map(|side| it.mean + side * it.deviation.unwrap_or(0.0));
    let summaries = systems
        .iter()
        .copied()
        .flatten()
        .filter_map(|row| row.summary(measure));
    let values: Vec<f64> = summaries.flat_map(ends).collect();
    let [Some(least), Some(most)] =
        [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick))
    else {
        return Ok(());
    };
    let step = [0.5, 1.0, 2.0, 5.0, 10.0]
        .into_iter()
        .find(|step| most - least <= 5.0 * step)
        .unwrap_or(20.0);
    let (first, last) = ((least / step).ceil() - 1.0, (most / step).floor() + 1.0);
    let y = |value: f64| PLOT_HEIGHT * (last - value / step) / (last - first);
    for tick in first as i32..=last as i32 {
        let value = f64::from(tick) * step;
        writeln!(
            out,
            r##"<path d="M0 {:.1}h{width}" stroke="#ddd"/>"##,
            y(value)
        )?;
        label(out, -16.0, y(value) + 4.0, "#555", &value.to_string())?;
    }
    for (system, (rows, colour)) in systems.iter().zip(COLOURS.iter().cycle()).enumerate() {
        for (condition, row) in rows.iter().enumerate() {
            let centre = CONDITION_WIDTH * (condition as f64 + 0.5);
            if system == 0 {
                label(out, centre, PLOT_HEIGHT + 18.0, "black", &row.condition)?;
            }
            let Some(summary) = row.summary(measure) else {
                continue;
            };
            let x = centre + DODGE * (system as f64 - (systems.len() - 1) as f64 / 2.0);
            let ([low, high], mean) = (ends(summary).map(y), y(summary.mean));
            writeln!(
                out,
                r#"<path d="M{x} {low:.1}V{high:.1}" stroke="{colour}"/>"#
            )?;
            writeln!(
                out,
                r#"<circle cx="{x}" cy="{mean:.1}" r="3.5" fill="{colour}"/>"#
            )?;
        }
    }
    Ok(())
}

fn label(out: &mut impl Write, x: f64, y: f64, colour: &str, text: &str) -> fmt::Result {
    writeln!(
        out,
        r#"<text x="{x:.1}" y="{y:.1}" fill="{colour}">{}</text>"#,
        escape(text)
    )
}
