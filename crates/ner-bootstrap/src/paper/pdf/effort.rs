//! Limits on what drawing takes, checked beforehand: the library cannot be stopped once it draws.

use hayro_interpret::hayro_syntax::content::UntypedIter;
use hayro_interpret::hayro_syntax::object::dict::keys::{CONTENTS, FORM, RESOURCES, SUBTYPE};
use hayro_interpret::hayro_syntax::object::{Name, Object, Stream};
use hayro_interpret::hayro_syntax::page::{Page, Resources};
use memchr::memmem;

use super::unpack::Room;
use crate::paper::Problem;

/// The library holds all of a string's glyphs and all of a path's segments at once, at up to some
/// hundred bytes each. This is the most of either.
const MAX_PIECES: usize = 1 << 20;

/// The library draws no form that lies deeper.
const MAX_FORM_DEPTH: usize = 50;

/// Starting on a form costs about as much as this many bytes of content.
const FORM_BYTES: usize = 256;

/// Takes the room for all that a page draws. What is drawn twice counts twice.
pub fn check_page(page: &Page, room: &mut Room) -> Result<(), Problem> {
    match page.raw().get(CONTENTS) {
        Some(Object::Stream(stream)) => room.take_stream(&stream)?,
        Some(Object::Array(parts)) => parts
            .filter_iter::<Stream>()
            .try_for_each(|part| room.take_stream(&part))?,
        _ => {}
    }
    let content = page.page_stream().unwrap_or_default();
    check_content(content, page.resources(), 0, room)
}

fn check_content(
    content: &[u8],
    resources: &Resources,
    depth: usize,
    room: &mut Room,
) -> Result<(), Problem> {
    if content.len() <= MAX_PIECES && memmem::find(content, b"Do").is_none() {
        return Ok(());
    }
    let mut segments = 0;
    let mut instructions = UntypedIter::new(content);
    while let Some(instruction) = instructions.next() {
        let mut string_bytes = 0;
        match (&**instruction.operator, instruction.operands().last()) {
            (b"m" | b"l" | b"c" | b"v" | b"y" | b"h" | b"re", _) => segments += 1,
            (b"n" | b"S" | b"s" | b"F" | b"f" | b"f*" | b"B" | b"B*" | b"b" | b"b*", _) => {
                segments = 0;
            }
            (b"Do", Some(Object::Name(name))) if depth < MAX_FORM_DEPTH => {
                if let Some(form) = resources.get_x_object(name).filter(is_form) {
                    check_form(&form, resources, depth + 1, room)?;
                }
            }
            (_, Some(Object::String(text))) => string_bytes = text.as_bytes().len(),
            (_, Some(Object::Array(texts))) => string_bytes = texts.data().len(),
            _ => {}
        }
        if segments.max(string_bytes) > MAX_PIECES {
            return Err(Problem::TooComplex);
        }
    }
    Ok(())
}

fn is_form(stream: &Stream) -> bool {
    stream.dict().get::<Name>(SUBTYPE).as_deref() == Some(FORM)
}

fn check_form(
    form: &Stream,
    outer: &Resources,
    depth: usize,
    room: &mut Room,
) -> Result<(), Problem> {
    room.take(FORM_BYTES)?;
    room.take_stream(form)?;
    let content = form.decoded_data().unwrap_or_default();
    let own = form.dict().get(RESOURCES).map(Resources::new);
    check_content(&content, own.as_ref().unwrap_or(outer), depth, room)
}
