//! What every trainer is told besides its recipe.

use std::ops::ControlFlow;

use super::Progress;
use crate::{Backend, DeviceChoice, Precision, Result};

/// Where a model is trained, and who hears of it. The default is the best device, in silence.
pub struct TrainOptions<'a> {
    /// Where to train.
    pub device: DeviceChoice,
    /// Gets the name of each file of the pretrained model before it is downloaded.
    pub on_download: &'a dyn Fn(&str),
    /// Is called after each step. If it breaks, the run is saved and stops with an error.
    pub on_progress: Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>,
}

impl Default for TrainOptions<'_> {
    fn default() -> Self {
        Self {
            device: DeviceChoice::Auto,
            on_download: &|_| {},
            on_progress: Box::new(|_| ControlFlow::Continue(())),
        }
    }
}

impl TrainOptions<'_> {
    /// Opens the device, for products in 16 bits.
    pub fn backend(&self) -> Result<Backend> {
        Backend::new(self.device, Precision::Bf16)
    }
}
