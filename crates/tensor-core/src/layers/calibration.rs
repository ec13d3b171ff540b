//! Measuring the inputs of linear layers, which int8 needs in order to tame outlier channels.

use std::collections::BTreeMap;

use candle_core::{Device, Tensor};

use crate::{Pass, Result, Tensors};

/// What each layer has been given so far.
#[derive(Default)]
pub(crate) struct Calibration(BTreeMap<String, Seen>);

struct Seen {
    rows: usize,
    channels: Vec<Channel>,
}

#[derive(Clone, Copy)]
struct Channel {
    sum: f64,
    low: f32,
    high: f32,
}

impl Calibration {
    /// The name of a layer's tensor: a row of centres, then a row of spreads.
    pub(crate) fn tensor_name(layer: &str) -> String {
        format!("{layer}.input_ranges")
    }

    pub(crate) fn record(&mut self, layer: &str, input: &Tensor) -> Result<()> {
        let channels = vec![
            Channel {
                sum: 0.0,
                low: f32::INFINITY,
                high: f32::NEG_INFINITY
            };
            input.dim(1)?
        ];
        let seen = self
            .0
            .entry(layer.into())
            .or_insert(Seen { rows: 0, channels });
        for row in input.to_vec2::<f32>()? {
            seen.rows += 1;
            for (channel, value) in seen.channels.iter_mut().zip(row) {
                *channel = Channel {
                    sum: channel.sum + f64::from(value),
                    low: channel.low.min(value),
                    high: channel.high.max(value),
                };
            }
        }
        Ok(())
    }

    /// The tensors for the layers that `run` uses.
    pub(crate) fn measure(run: impl FnOnce(&mut Pass) -> Result<()>) -> Result<Tensors> {
        let mut pass = Pass::inference();
        pass.calibration = Some(Self::default());
        run(&mut pass)?;
        pass.calibration.unwrap_or_default().into_tensors()
    }

    fn into_tensors(self) -> Result<Tensors> {
        let ranges = |(layer, seen): (String, Seen)| {
            let range = |channel: &Channel| {
                let center = (channel.sum / seen.rows as f64) as f32;
                (center, (channel.high - center).max(center - channel.low))
            };
            let (centers, spreads): (Vec<f32>, Vec<f32>) = seen.channels.iter().map(range).unzip();
            Ok((
                Self::tensor_name(&layer),
                Tensor::new(vec![centers, spreads], &Device::Cpu)?,
            ))
        };
        self.0.into_iter().map(ranges).collect()
    }
}
