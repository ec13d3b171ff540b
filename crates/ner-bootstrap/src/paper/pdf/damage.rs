//! Damage that the library would read past, so that text would go missing without a word.

use std::io::{self, Read};

use flate2::bufread::ZlibDecoder;
use hayro_interpret::hayro_syntax::object::dict::keys::SUBTYPE;
use hayro_interpret::hayro_syntax::object::{Name, Object};
use hayro_interpret::hayro_syntax::{Filter, Pdf};
use memchr::memmem;

use crate::paper::{MAX_FILE_BYTES, Problem};

/// Whether objects follow the last index, or there is none.
pub fn is_cut(bytes: &[u8]) -> bool {
    memmem::rfind(bytes, b"startxref")
        .is_none_or(|at| memmem::find(&bytes[at..], b" obj").is_some())
}

/// Unpacks every stream but the images, to see that its checksum holds and that all fit in memory.
pub fn check_streams(pdf: &Pdf) -> Result<(), Problem> {
    let mut room = MAX_FILE_BYTES as u64;
    for object in pdf.objects() {
        let Object::Stream(stream) = object else {
            continue;
        };
        let subtype = stream.dict().get::<Name>(SUBTYPE);
        // Metadata may be left in the clear in an encrypted file.
        let is_skipped = subtype.is_some_and(|name| ["Image", "XML"].contains(&name.as_str()));
        if is_skipped || stream.filters().first() != Some(&Filter::FlateDecode) {
            continue;
        }
        let packed = stream.raw_data();
        match io::copy(&mut ZlibDecoder::new(&*packed).take(room), &mut io::sink()) {
            Ok(size) if size == room => return Err(Problem::FileTooLarge),
            Ok(size) => room -= size,
            // Some writers leave the checksum out.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {}
            Err(_) => return Err(Problem::Damaged),
        }
    }
    Ok(())
}
