//! Choosing a parser's model, precision and device.

use std::path::PathBuf;

use tensor_core::{DeviceChoice, LoadOptions, Precision, StoredModel};

use crate::network::Network;
use crate::{Parser, Result, model};

/// Builds a [`Parser`]. Left alone, it loads the English model in int8 on the best device.
#[derive(Default)]
pub struct ParserBuilder<'a> {
    model: Option<PathBuf>,
    options: LoadOptions<'a>,
}

impl<'a> ParserBuilder<'a> {
    /// Uses the model that training wrote into `folder`.
    pub fn model(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            model: Some(folder.into()),
            ..self
        }
    }

    /// Sets the precision of the encoder's products. A GPU takes int8 for bf16.
    pub fn precision(mut self, precision: Precision) -> Self {
        self.options.precision = precision;
        self
    }

    /// Sets the device.
    pub fn device(mut self, device: DeviceChoice) -> Self {
        self.options.device = device;
        self
    }

    /// Calls `on_download` with the name of each file of the encoder before it is downloaded.
    pub fn on_download(mut self, on_download: &'a dyn Fn(&str)) -> Self {
        self.options.on_download = on_download;
        self
    }

    /// Loads the model, and downloads its encoder if the Hugging Face cache does not have it.
    pub fn build(self) -> Result<Parser> {
        let stored = match &self.model {
            Some(folder) => StoredModel::read(folder, model::TASK),
            None => model::english(),
        }?;
        let network = stored.build(&self.options, |architecture, pretrained, params| {
            Network::new(architecture, pretrained, params, 0.0)
        })?;
        Ok(Parser { network })
    }
}
