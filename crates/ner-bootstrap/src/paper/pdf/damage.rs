//! Damage that the library would read past, so that text would go missing without a word.

use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::dict::keys::SUBTYPE;
use hayro_interpret::hayro_syntax::object::{Name, Object};
use memchr::memmem;

use super::unpack::Room;
use crate::paper::Problem;

/// Whether objects follow the last index, or there is none.
pub fn is_cut(bytes: &[u8]) -> bool {
    memmem::rfind(bytes, b"startxref")
        .is_none_or(|at| memmem::find(&bytes[at..], b" obj").is_some())
}

/// Unpacks every stream but the images, to see that its checksum holds and that all fit in memory.
pub fn check_streams(pdf: &Pdf) -> Result<(), Problem> {
    let mut room = Room::default();
    for object in pdf.objects() {
        let Object::Stream(stream) = object else {
            continue;
        };
        let subtype = stream.dict().get::<Name>(SUBTYPE);
        // Metadata may be left in the clear in an encrypted file.
        let is_skipped = subtype.is_some_and(|name| ["Image", "XML"].contains(&name.as_str()));
        if !is_skipped {
            room.take_stream(&stream)?;
        }
    }
    Ok(())
}

/// The same limit for the streams that index and hold objects, which opening the file unpacks.
/// They are found by their type's name, and only those that are deflated and not encrypted count.
pub fn check_index(bytes: &[u8]) -> Result<(), Problem> {
    let mut room = Room::default();
    for name in ["/ObjStm", "/XRef"] {
        let mut rest = bytes;
        while let Some(data) = after(rest, name).and_then(|dictionary| after(dictionary, "stream"))
        {
            rest = after(data, "endstream").unwrap_or_default();
            let packed = data[..data.len() - rest.len()].trim_ascii_start();
            if let Err(Problem::FileTooLarge) = room.take_deflated(packed) {
                return Err(Problem::FileTooLarge);
            }
        }
    }
    Ok(())
}

fn after<'a>(bytes: &'a [u8], word: &str) -> Option<&'a [u8]> {
    memmem::find(bytes, word.as_bytes()).map(|at| &bytes[at + word.len()..])
}
