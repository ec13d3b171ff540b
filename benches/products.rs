//! The matrix product against those of candle and rten-gemm, which is its reason to exist.

use std::hint::black_box;

use candle_core::{DType, Device, Tensor};
use cpu_kernels::{Isa, Matrix, Packed, Precision};
use criterion::{Criterion, Throughput};
use rten_gemm::{GemmExecutor, GemmInT, GemmInputA, GemmInputB, GemmOptions, GemmOutT};
use rten_tensor::NdTensorView;

/// A window of 256 tokens through the first feed-forward layer of a base model.
const ROWS: usize = 256;
const DEPTH: usize = 768;
const COLS: usize = 3072;

fn rten<A: GemmInT, B: GemmInT, C: GemmOutT>(
    left: Vec<A>,
    right: &[B],
) -> impl FnMut() + use<A, B, C>
where
    GemmExecutor<A, B, C>: Default,
{
    let gemm = GemmExecutor::<A, B, C>::default();
    let right = gemm.prepack_b(NdTensorView::from_data([DEPTH, COLS], right));
    let mut output = vec![C::default(); ROWS * COLS];
    move || {
        let left = GemmInputA::Unpacked(NdTensorView::from_data([ROWS, DEPTH], &left[..]));
        gemm.gemm(
            black_box(&mut output),
            left,
            GemmInputB::Packed(&right),
            GemmOptions::default(),
        )
        .unwrap();
    }
}

fn main() -> anyhow::Result<()> {
    let values = |len: usize| {
        (0..len)
            .map(|index| (index as f32).sin())
            .collect::<Vec<_>>()
    };
    let (left, right) = (values(ROWS * DEPTH), values(COLS * DEPTH));
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("product");
    group.throughput(Throughput::Elements((2 * ROWS * DEPTH * COLS) as u64));

    for precision in [Precision::F32, Precision::Bf16, Precision::Int8] {
        let packed = Packed::new(Isa::best(), Matrix::new(&right, COLS, DEPTH).t(), precision);
        group.bench_function(format!("tsumugi {precision:?}"), |timer| {
            timer.iter(|| packed.multiply(Matrix::new(&left, ROWS, DEPTH)))
        });
    }
    for dtype in [DType::F32, DType::BF16] {
        let tensor = |values: &[f32], rows| {
            Tensor::from_slice(values, (rows, DEPTH), &Device::Cpu)?.to_dtype(dtype)
        };
        let (left, right) = (tensor(&left, ROWS)?, tensor(&right, COLS)?.t()?);
        group.bench_function(format!("candle {dtype:?}"), |timer| {
            timer.iter(|| left.matmul(&right).unwrap())
        });
    }
    let mut floats = rten::<f32, f32, f32>(left, &right);
    group.bench_function("rten-gemm F32", |timer| timer.iter(&mut floats));
    let mut bytes = rten::<u8, i8, i32>(vec![3; ROWS * DEPTH], &vec![-5; DEPTH * COLS]);
    group.bench_function("rten-gemm Int8", |timer| timer.iter(&mut bytes));
    Ok(())
}
