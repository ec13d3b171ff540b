//! What a stream unpacks to, counted without keeping it. The library would unpack any amount.

use std::io::{self, Read};

use flate2::bufread::ZlibDecoder;
use hayro_interpret::hayro_syntax::Filter;
use hayro_interpret::hayro_syntax::object::dict::keys::{DECODE_PARMS, DP, EARLY_CHANGE};
use hayro_interpret::hayro_syntax::object::{Object, Stream};

use crate::paper::{MAX_FILE_BYTES, Problem};

/// The bytes that may still be unpacked.
pub struct Room(usize);

impl Default for Room {
    fn default() -> Self {
        Self(MAX_FILE_BYTES)
    }
}

impl Room {
    pub fn take(&mut self, bytes: usize) -> Result<(), Problem> {
        self.0 = self.0.checked_sub(bytes).ok_or(Problem::FileTooLarge)?;
        Ok(())
    }

    /// Takes the room for a stream, and checks its checksum if it has one.
    pub fn take_stream(&mut self, stream: &Stream) -> Result<(), Problem> {
        let filters = stream.filters();
        let (raw, filters) = (stream.raw_data(), &filters[..]);
        let (packed, filters) = match filters.strip_prefix(&[Filter::Crypt]).unwrap_or(filters) {
            [Filter::AsciiHexDecode, rest @ ..] => (from_hex(&raw).into(), rest),
            [Filter::Ascii85Decode, rest @ ..] => (from_base85(&raw).into(), rest),
            all => (raw, all),
        };
        match filters {
            [] => self.take(packed.len()),
            [Filter::FlateDecode] => self.take_deflated(&packed),
            [Filter::LzwDecode] => self.take(lzw_size(&packed, changes_early(stream))),
            [Filter::RunLengthDecode] => self.take(run_length_size(&packed)),
            _ if filters.iter().any(is_for_images) => Ok(()),
            // Each further filter would multiply the size.
            _ => Err(Problem::TooComplex),
        }
    }

    pub fn take_deflated(&mut self, packed: &[u8]) -> Result<(), Problem> {
        let mut decoder = ZlibDecoder::new(packed);
        let result = io::copy(&mut (&mut decoder).take(self.0 as u64 + 1), &mut io::sink());
        self.take(decoder.total_out() as usize)?;
        match result {
            // Some writers leave the checksum out.
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(Problem::Damaged),
            _ => Ok(()),
        }
    }
}

/// The library unpacks a stream with such a filter only to draw it, which is never asked of it.
fn is_for_images(filter: &Filter) -> bool {
    use Filter::*;
    matches!(filter, CcittFaxDecode | DctDecode | Jbig2Decode | JpxDecode)
}

fn from_hex(text: &[u8]) -> Vec<u8> {
    let text = text.iter().take_while(|&&byte| byte != b'>');
    let digits: Vec<_> = text
        .filter_map(|&byte| Some(char::from(byte).to_digit(16)? as u8))
        .collect();
    let byte = |pair: &[u8]| pair[0] << 4 | pair.get(1).unwrap_or(&0);
    digits.chunks(2).map(byte).collect()
}

fn from_base85(text: &[u8]) -> Vec<u8> {
    let (mut bytes, mut group) = (Vec::new(), Vec::new());
    let flush = |group: &mut Vec<u8>, bytes: &mut Vec<u8>| {
        let count = group.len().saturating_sub(1);
        group.resize(5, b'u');
        let digits = group.drain(..).map(|digit| u64::from(digit - b'!'));
        let number = digits.fold(0, |number, digit| number * 85 + digit);
        bytes.extend(&(number as u32).to_be_bytes()[..count]);
    };
    for &byte in text.iter().take_while(|&&byte| byte != b'~') {
        match byte {
            b'!'..=b'u' => group.push(byte),
            b'z' => {
                flush(&mut group, &mut bytes);
                bytes.extend([0; 4]);
            }
            _ => {}
        }
        if group.len() == 5 {
            flush(&mut group, &mut bytes);
        }
    }
    flush(&mut group, &mut bytes);
    bytes
}

fn run_length_size(mut packed: &[u8]) -> usize {
    let mut size = 0;
    loop {
        let (unpacked, stored) = match packed.first().map(|&byte| usize::from(byte)) {
            None | Some(128) => return size,
            Some(literals @ ..128) => (literals + 1, literals + 1),
            Some(repeats) => (257 - repeats, 1),
        };
        size += unpacked;
        packed = packed.get(1 + stored..).unwrap_or_default();
    }
}

/// Whether the codes of a stream's last filter, LZW, widen one entry before they must.
fn changes_early(stream: &Stream) -> bool {
    let dict = stream.dict();
    let parameters = match dict.get(DP).or_else(|| dict.get(DECODE_PARMS)) {
        Some(Object::Array(each)) => each.iter().nth(stream.filters().len() - 1),
        only => only,
    };
    let parameters = parameters.and_then(Object::into_dict).unwrap_or_default();
    parameters.get::<u8>(EARLY_CHANGE) != Some(0)
}

/// Decodes LZW with only the length of each entry in its table.
fn lzw_size(packed: &[u8], changes_early: bool) -> usize {
    const CLEAR: usize = 256;
    const END: usize = 257;
    const MAX_ENTRIES: usize = 4096;
    let mut lengths = vec![1; END + 1];
    let (mut size, mut previous) = (0_usize, None);
    let (mut bits, mut bit_count) = (0, 0);
    for &byte in packed {
        (bits, bit_count) = (bits << 8 | usize::from(byte), bit_count + 8);
        let width = ((lengths.len() + usize::from(changes_early)).ilog2() + 1).min(12);
        if bit_count < width {
            continue;
        }
        bit_count -= width;
        let code = bits >> bit_count;
        bits &= (1 << bit_count) - 1;
        if code == CLEAR {
            lengths.truncate(END + 1);
            previous = None;
            continue;
        }
        let entry = previous.filter(|_| lengths.len() < MAX_ENTRIES);
        lengths.extend(entry.map(|length| length + 1));
        match lengths.get(code) {
            Some(&length) if code != END => {
                (size, previous) = (size.saturating_add(length), Some(length));
            }
            _ => break,
        }
    }
    size
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_encoding_gives_its_bytes_or_their_number() {
        assert_eq!(from_hex(b"4d 61\n6E2>00"), b"Man ");
        assert_eq!(from_base85(b"9jq\no^z9jqo~>!!"), b"Man \0\0\0\0Man");
        assert_eq!(run_length_size(&[2, 1, 2, 3, 253, 7, 128, 0, 0]), 7);
        // "-----A---B", the example of the PDF standard.
        let packed = [0x80, 0x0b, 0x60, 0x50, 0x22, 0x0c, 0x0c, 0x85, 0x01];
        assert_eq!(lzw_size(&packed, true), 10);
    }
}
