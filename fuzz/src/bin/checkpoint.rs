//! `pytorch_model.bin` in both forms. An input that is neither is packed as the pickle of an archive.
//!
//! The reader is compiled from its source: the public way to it loads a tokenizer and a whole
//! encoder for each input. It only hands bytes to candle, so three small types stand in for that.

#![no_main]

extern crate self as candle_core;

use std::convert::Infallible;
use std::hint::black_box;

#[path = "../../../crates/tensor-core/src/torch.rs"]
mod torch;

mod error {
    pub type Cause = Box<dyn std::error::Error + Send + Sync>;
}

#[derive(Clone, Copy)]
enum DType {
    F64,
    F32,
    F16,
    BF16,
}

enum Device {
    Cpu,
}

/// The number of elements.
struct Tensor(usize);

impl Tensor {
    /// Multiplies from the last dimension, as candle does for strides, so it overflows where that would.
    fn zeros(shape: &[usize], _: DType, _: &Device) -> Result<Self, Infallible> {
        Ok(Self(shape.iter().rev().product()))
    }

    fn from_raw_buffer(
        bytes: &[u8],
        dtype: DType,
        shape: &[usize],
        device: &Device,
    ) -> Result<Self, Infallible> {
        let element_bytes = match dtype {
            DType::F64 => 8,
            DType::F32 => 4,
            DType::F16 | DType::BF16 => 2,
        };
        let tensor = Self::zeros(shape, dtype, device)?;
        assert_eq!(bytes.len(), tensor.0 * element_bytes);
        Ok(tensor)
    }
}

fn check(file: &[u8]) {
    match torch::read(file) {
        Ok(tensors) => {
            for stored in tensors.values() {
                if let Ok(Tensor(elements)) = stored.load() {
                    assert!(elements <= file.len(), "{:?}", stored.shape());
                }
            }
        }
        Err(cause) => drop(black_box(cause.to_string())),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"PK") || bytes.starts_with(b"\x80\x02\x8a") {
        check(bytes);
    } else {
        check(&tsumugi_fuzz::archive(&[
            ("a/data.pkl", bytes),
            ("a/data/0", &[1; 96]),
            ("a/data/1", &[2; 96]),
        ]));
    }
});
