//! Choosing a parser's model, precision and device.

use std::path::PathBuf;

use tensor_core::{Backend, DeviceChoice, Params, Precision, Pretrained};

use crate::model::{MANIFEST, Model};
use crate::network::Network;
use crate::{Error, Parser, Result};

/// Builds a [`Parser`]. Left alone, it loads the English model in int8 on the best device.
pub struct ParserBuilder<'a> {
    model: Option<PathBuf>,
    precision: Precision,
    device: DeviceChoice,
    on_download: &'a dyn Fn(&str),
}

impl Default for ParserBuilder<'_> {
    fn default() -> Self {
        Self {
            model: None,
            precision: Precision::Int8,
            device: DeviceChoice::Auto,
            on_download: &|_| {},
        }
    }
}

impl<'a> ParserBuilder<'a> {
    /// Uses the model that training wrote into `folder`.
    pub fn model(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            model: Some(folder.into()),
            ..self
        }
    }

    /// Sets the precision of the encoder's products on a CPU.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Sets the device.
    pub fn device(self, device: DeviceChoice) -> Self {
        Self { device, ..self }
    }

    /// Calls `on_download` with the name of each file of the encoder before it is downloaded.
    pub fn on_download(self, on_download: &'a dyn Fn(&str)) -> Self {
        Self {
            on_download,
            ..self
        }
    }

    /// Loads the model, and downloads its encoder if the Hugging Face cache does not have it.
    pub fn build(self) -> Result<Parser> {
        let backend = Backend::new(self.device, self.precision)?;
        let model = self
            .model
            .map_or_else(Model::english, |folder| Model::read(&folder))?;
        let pretrained = Pretrained::fetch(&model.pretrained, self.on_download)?;
        match Network::new(
            &model.architecture,
            &pretrained,
            &Params::stored(model.weights, backend),
            0.0,
        ) {
            // The weights passed their checksum, so it is the manifest that does not fit them.
            Err(Error::Model(misfit @ tensor_core::Error::Weight { .. })) => {
                Err(tensor_core::Error::damaged(&model.folder.join(MANIFEST))(misfit).into())
            }
            network => Ok(Parser { network: network? }),
        }
    }
}
