//! What the experiments share: their options, a grid of runs that resumes, and its reports.

pub mod grid;
pub mod options;
pub mod plot;
pub mod silver;
pub mod table;

/// Tensors are large and short-lived, and the system's allocator hands each one back to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
