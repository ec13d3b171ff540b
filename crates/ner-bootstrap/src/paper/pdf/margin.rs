//! Running heads and page numbers.

use std::collections::HashMap;

use super::line::Line;
use super::style::Style;
use crate::paper::role;
use crate::paper::script::{is_digit, narrow};

/// A head or foot has at most this many lines.
const MAX_LINES: usize = 4;

/// What a line in the margin shares with its fellows on other pages.
#[derive(PartialEq, Eq, Hash)]
enum Sign {
    /// Its letters.
    Wording(String),
    /// The printed number at its start or end, less the number of the page.
    Numbering(i64),
}

pub fn remove_running_heads(pages: &mut [Vec<Line>], style: &Style) {
    let margins: Vec<_> = pages.iter().map(|lines| in_margins(lines, style)).collect();
    let mut seen: HashMap<Sign, Vec<(u32, f32)>> = HashMap::new();
    for (lines, margin) in pages.iter().zip(&margins) {
        for line in margin.iter().map(|&at| &lines[at]) {
            for sign in signs(line) {
                seen.entry(sign)
                    .or_default()
                    .push((line.page, line.baseline));
            }
        }
    }
    let page_count = pages.len();
    for (lines, margin) in pages.iter_mut().zip(&margins) {
        let is_running = |line: &Line| {
            let recurs = |sign: Sign| {
                let is_fellow = |&&(page, baseline): &&(u32, f32)| {
                    page != line.page && (baseline - line.baseline).abs() < line.size
                };
                // Two footnotes or headings can be numbered in step with their pages by chance.
                let needed = if matches!(sign, Sign::Numbering(_)) {
                    (page_count / 3).max(1)
                } else {
                    1
                };
                seen[&sign].iter().filter(is_fellow).count() >= needed
            };
            is_page_number(&line.text) || signs(line).any(recurs)
        };
        for &at in margin.iter().rev() {
            if is_running(&lines[at]) {
                lines.remove(at);
            }
        }
    }
}

/// The ascending indices of the lines that stand apart at the top or bottom of a page.
fn in_margins(lines: &[Line], style: &Style) -> Vec<usize> {
    let mut order: Vec<_> = (0..lines.len()).collect();
    order.sort_by(|&a, &b| lines[a].baseline.total_cmp(&lines[b].baseline));
    let mut margins = Vec::new();
    for _ in ["top", "bottom"] {
        let is_apart = |&count: &usize| {
            order
                .get(count)
                .is_none_or(|&next| style.distance(&lines[order[count - 1]], &lines[next]) > 1.2)
        };
        let count = (1..=MAX_LINES.min(order.len())).find(is_apart);
        let apart = &order[..count.unwrap_or(0)];
        // The notes of two figures may differ only in their numbers, which are the settings.
        let is_legend =
            |&at: &usize| role::is_caption(&lines[at].text) || role::is_note(&lines[at].text);
        if !apart.iter().any(is_legend) {
            margins.extend(apart);
        }
        order.reverse();
    }
    margins.sort_unstable();
    margins.dedup();
    margins
}

fn is_page_number(text: &str) -> bool {
    text.contains(is_digit)
        && text
            .chars()
            .all(|c| is_digit(c) || " -‐–—―−─ー/()".contains(narrow(c)))
}

fn signs(line: &Line) -> impl Iterator<Item = Sign> {
    let text: String = line.text.chars().map(narrow).collect();
    let letters = text.chars().filter(|c| c.is_alphabetic()).collect();
    // A page number is set well apart from the rest of its line.
    let ends = [text.split(' ').next(), text.rsplit(' ').next()];
    let numbers = ends.map(|end| {
        end?.parse::<u32>()
            .ok()
            .filter(|_| line.widest_gap > 2.0 * line.size)
    });
    let page = i64::from(line.page);
    let numbering = numbers
        .into_iter()
        .flatten()
        .map(move |number| Sign::Numbering(i64::from(number) - page));
    numbering.chain([Sign::Wording(letters)])
}
