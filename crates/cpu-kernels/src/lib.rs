//! SIMD kernels over slices, for training and running transformers on a CPU.
//!
//! An [`Isa`] proves that this CPU has an instruction set, and every kernel takes one. A [`Matrix`]
//! is a view of a slice. [`Packed`] holds the right-hand side of a product in the layout and
//! [`Precision`] that the instruction set wants, so that weights are converted once.
//!
//! ```
//! use cpu_kernels::{Isa, Matrix, Packed, Precision};
//!
//! let weights = Matrix::new(&[1.0, 2.0, 3.0, 4.0], 2, 2);
//! let packed = Packed::new(Isa::best(), weights, Precision::F32);
//! assert_eq!(packed.multiply(Matrix::new(&[1.0, 1.0], 1, 2)), [4.0, 6.0]);
//! ```
//!
//! Kernels run on rayon's pool, and no result depends on the number of threads. Sizes that do not
//! fit each other are the caller's bug, and panic.

mod activation;
mod adamw;
mod attention;
mod cache;
mod decoding;
mod dropout;
mod gemm;
mod isa;
mod lstm;
mod math;
mod matrix;
mod norm;
mod row_mix;

pub use activation::Activation;
pub use adamw::{AdamStep, blend, sum_of_squares};
pub use attention::{Attention, AttentionGradients, AttentionShape};
pub use cache::{CachedAttention, KeyValueCache};
pub use decoding::{argmax, cross_entropy, cross_entropy_gradient, sample_top_p, softmax};
pub use dropout::Dropout;
pub use gemm::{ChannelRanges, Packed, Precision};
pub use isa::Isa;
pub use lstm::BiLstm;
pub use matrix::Matrix;
pub use norm::{AddNorm, AddNormGradients, NormKind};
pub use row_mix::RowMix;

/// Elements in one task of an element-wise kernel: enough to outweigh handing it to a thread.
const TASK_LEN: usize = 1 << 15;
