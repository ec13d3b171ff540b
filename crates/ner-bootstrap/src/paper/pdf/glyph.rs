//! The characters that a page draws, and where.

use hayro_interpret::font::{self, GlyphRun};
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

use crate::paper::script::is_wide;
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
        close_up_japanese(&mut glyphs);
    }
    Ok(Drawing {
        glyphs,
        hidden: collector.hidden,
        is_picture: collector.image_area * 2.0 > bounds.area(),
    })
}

/// OCR parts the words of Japanese with spaces, and makes their boxes too narrow.
fn close_up_japanese(glyphs: &mut Vec<Glyph>) {
    let mut kept: Vec<Glyph> = Vec::new();
    for &glyph in glyphs.iter() {
        let is_spaced = kept.last().is_some_and(|last| last.char == ' ');
        let end = kept.len() - usize::from(is_spaced);
        if let Some(last) = kept[..end].last_mut()
            && is_wide(last.char)
            && is_wide(glyph.char)
            && (glyph.left - last.right).abs() < 2.0 * glyph.size
        {
            last.right = glyph.left;
            kept.truncate(end);
        }
        kept.push(glyph);
    }
    *glyphs = kept;
}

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
    image_area: f64,
}

impl Collector {
    fn add(&mut self, glyph: &font::Glyph, transform: Affine, mode: WritingMode) {
        // A glyph of a vertical font is taken as one that lies on its side in the same square.
        let is_vertical = mode == WritingMode::Vertical;
        let turn = Affine::new([0.0, -1.0, 1.0, 0.0, 120.0, 880.0]);
        let transform = if is_vertical {
            transform * turn
        } else {
            transform
        };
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
        let advance = match glyph {
            _ if is_vertical => Some(UNITS_PER_EM as f32),
            font::Glyph::Outline(glyph) => glyph.advance_width(),
            font::Glyph::Type3(glyph) => glyph.advance_width(),
        };
        let width = advance.unwrap_or(0.0) * along.length() as f32;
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
        if matches!(mode, DrawMode::Invisible) {
            self.hidden += run.glyphs().len();
        }
        for glyph in run.glyphs() {
            self.add(
                glyph,
                props.transform * glyph.transform(),
                run.writing_mode(),
            );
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
