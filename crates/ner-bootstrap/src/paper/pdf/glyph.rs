//! The characters that a page draws, and where.

use hayro_interpret::font::{self, GlyphRun, PositionedGlyph};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::Stream;
use hayro_interpret::hayro_syntax::object::dict::keys::CONTENTS;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, RenderContent, SoftMask, TransformExt, interpret_page,
};
use unicode_normalization::char::decompose_compatible;

use super::ocr;
use crate::paper::script::is_digit;
use crate::paper::{MAX_TEXT_BYTES, Problem};

const UNITS_PER_EM: f64 = 1000.0;

/// A character, in points, on a page that is turned so that lines run right and follow downwards.
#[derive(Debug, Clone, Copy)]
pub struct Glyph {
    pub char: char,
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
}

pub struct Drawing {
    /// In the order of drawing.
    pub glyphs: Vec<Glyph>,
    /// How many glyphs are invisible.
    pub hidden: usize,
    /// Whether images cover most of the page.
    pub is_picture: bool,
}

pub fn draw<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Result<Drawing, Problem> {
    if page.raw().get::<Stream>(CONTENTS).is_some() && page.page_stream().is_none() {
        return Err(Problem::Damaged);
    }
    let (width, height) = page.render_dimensions();
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    let settings = InterpreterSettings {
        // A reader's comments are no part of the paper.
        render_content: RenderContent::PAGE,
        ..Default::default()
    };
    let transform = page.initial_transform(true).to_kurbo();
    let mut context = Context::new(transform, bounds, cache, page.xref(), settings);
    let mut collector = Collector {
        bounds,
        ..Default::default()
    };
    interpret_page(page, &mut context, &mut collector);
    // Text across the main direction is a stamp or the label of an axis.
    let glyphs = collector.by_direction.into_iter().max_by_key(Vec::len);
    let mut glyphs = glyphs.unwrap_or_default();
    if collector.hidden * 2 > glyphs.len() {
        ocr::close_up_japanese(&mut glyphs);
    }
    Ok(Drawing {
        glyphs,
        hidden: collector.hidden,
        is_picture: collector.image_area * 2.0 > bounds.area(),
    })
}

/// Lays a glyph of vertical text on its side in the same square, so that its line is like any other.
const ON_ITS_SIDE: Affine = Affine::new([0.0, -1.0, 1.0, 0.0, 120.0, 880.0]);

const DIRECTIONS: [Vec2; 4] = [
    Vec2::new(1.0, 0.0),
    Vec2::new(0.0, 1.0),
    Vec2::new(-1.0, 0.0),
    Vec2::new(0.0, -1.0),
];

#[derive(Default)]
struct Collector {
    bounds: Rect,
    by_direction: [Vec<Glyph>; DIRECTIONS.len()],
    hidden: usize,
    has_vertical: bool,
    image_area: f64,
}

impl Collector {
    /// `transform` takes the glyph's units to the page, and `advance` is in those.
    fn add(&mut self, glyph: &font::Glyph, transform: Affine, advance: f64) {
        let [a, b, c, d, x, y] = transform.as_coeffs();
        let (along, up, origin) = (Vec2::new(a, b), Vec2::new(c, d), Vec2::new(x, y));
        // A slanted watermark has none of the directions, and a scan is skewed by less.
        let direction = DIRECTIONS
            .iter()
            .position(|unit| unit.dot(along) > 0.99 * along.length());
        let Some(direction) = direction.filter(|_| self.bounds.contains(Point::new(x, y))) else {
            return;
        };
        let (unit, glyphs) = (DIRECTIONS[direction], &mut self.by_direction[direction]);
        let width = (advance * along.length()) as f32;
        let size = (unit.cross(up).abs() * UNITS_PER_EM) as f32;
        if !size.is_normal() || !width.is_finite() || glyphs.len() > MAX_TEXT_BYTES {
            return;
        }
        let chars = spell(glyph.as_unicode());
        let step = width / chars.len() as f32;
        glyphs.extend(chars.into_iter().enumerate().map(|(index, char)| {
            let left = unit.dot(origin) as f32 + step * index as f32;
            Glyph {
                char,
                left,
                right: left + step,
                baseline: unit.cross(origin) as f32,
                size,
            }
        }));
    }
}

fn advance(glyph: &font::Glyph) -> f64 {
    let advance = match glyph {
        font::Glyph::Outline(glyph) => glyph.advance_width(),
        font::Glyph::Type3(glyph) => glyph.advance_width(),
    };
    advance.unwrap_or(0.0).into()
}

/// How much wider than its font a glyph is drawn.
fn stretch(glyph: &PositionedGlyph) -> f64 {
    let [a, b, c, d, ..] = glyph.transform().as_coeffs();
    (a * a + b * b) / (a * d - b * c).abs()
}

/// Whether the document condenses or expands `run`. The library also stretches each glyph of a font
/// that stands in for a missing one, but by different amounts, and that moves no text.
fn is_scaled(run: &[PositionedGlyph]) -> bool {
    run.windows(2)
        .all(|pair| (stretch(&pair[0]) - stretch(&pair[1])).abs() < 1e-6)
        && run
            .windows(2)
            .any(|pair| advance(&pair[0]) != advance(&pair[1]))
}

fn is_digit_glyph(glyph: &PositionedGlyph) -> bool {
    matches!(glyph.as_unicode(), Some(BfString::Char(c)) if is_digit(c))
}

/// The characters that an author would have typed for a glyph.
fn spell(text: Option<BfString>) -> Vec<char> {
    let mut chars = Vec::new();
    let mut push = |c: char| match c {
        // Ligatures, and the radicals that share their glyphs with kanji.
        '\u{fb00}'..='\u{fb06}' | '\u{2f00}'..='\u{2fd5}' => {
            decompose_compatible(c, |part| chars.push(part))
        }
        // Variation selectors and other invisibles.
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' | '\u{200b}' | '\u{feff}' => {}
        '\u{3000}' => chars.push(c),
        _ if c.is_whitespace() => chars.push(' '),
        _ if c.is_control() => chars.push(char::REPLACEMENT_CHARACTER),
        _ => chars.push(c),
    };
    match text {
        Some(BfString::Char(c)) => push(c),
        Some(BfString::String(text)) => text.chars().for_each(push),
        None => push(char::REPLACEMENT_CHARACTER),
    }
    chars
}

impl<'a> Device<'a> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let glyphs = run.glyphs();
        let is_hidden = matches!(mode, DrawMode::Invisible);
        let is_vertical = run.writing_mode() == WritingMode::Vertical;
        self.hidden += if is_hidden { glyphs.len() } else { 0 };
        self.has_vertical |= is_vertical;
        // Short numbers stand upright in vertical text.
        let is_upright =
            self.has_vertical && glyphs.len() <= 3 && glyphs.iter().all(is_digit_glyph);
        let is_scaled = is_hidden || is_scaled(glyphs);
        for glyph in glyphs {
            let transform = props.transform * glyph.transform();
            if is_vertical || is_upright {
                self.add(
                    glyph,
                    transform * Affine::scale_non_uniform(1.0 / stretch(glyph), 1.0) * ON_ITS_SIDE,
                    UNITS_PER_EM,
                );
            }
            if !is_vertical {
                self.add(
                    glyph,
                    transform,
                    advance(glyph) / if is_scaled { 1.0 } else { stretch(glyph) },
                );
            }
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = f64::from(image.width()) * f64::from(image.height());
        self.image_area += pixels * props.transform.determinant().abs();
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}
