//! Layers: operations together with their weights.

mod calibration;
mod linear;
mod lstm;

pub(crate) use calibration::Calibration;
pub use linear::Linear;
pub use lstm::BiLstm;
