//! Where tensors live, and how exactly they are multiplied.

use candle_core::Device;

use crate::{Error, Precision, Result};

/// A device, as a user names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// A GPU if the build supports one and it is there, and otherwise the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// The first NVIDIA GPU.
    Cuda,
    /// The first Apple GPU.
    Metal,
}

/// A device, a precision, and the implementation of the [operations](crate::ops) to use there.
#[derive(Clone, Debug)]
pub struct Backend {
    device: Device,
    precision: Precision,
    fused: bool,
}

impl Backend {
    /// Opens a device. A GPU that was asked for by name and is missing is an error.
    pub fn new(choice: DeviceChoice, precision: Precision) -> Result<Self> {
        let gpu = |name, device: candle_core::Result<Device>| {
            device.map(Self::composed).map_err(|source| Error::Device {
                name,
                source: source.into(),
            })
        };
        match choice {
            DeviceChoice::Cpu => Ok(Self::cpu(precision)),
            DeviceChoice::Cuda => gpu("cuda", Device::new_cuda(0)),
            DeviceChoice::Metal => gpu("metal", Device::new_metal(0)),
            DeviceChoice::Auto => Self::new(DeviceChoice::Cuda, precision)
                .or_else(|_| Self::new(DeviceChoice::Metal, precision))
                .or_else(|_| Ok(Self::cpu(precision))),
        }
    }

    /// The CPU, with fused kernels. A precision that it has no instructions for runs as f32.
    pub fn cpu(precision: Precision) -> Self {
        Self {
            device: Device::Cpu,
            precision,
            fused: true,
        }
    }

    /// Any device, with candle's own operations in f32. This is how GPUs run.
    pub fn composed(device: Device) -> Self {
        Self {
            device,
            precision: Precision::F32,
            fused: false,
        }
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The precision of an encoder's linear layers.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// The precision of every other product: int8 saves too little there to be worth its error.
    pub(crate) fn float_precision(&self) -> Precision {
        if self.precision == Precision::Int8 {
            Precision::Bf16
        } else {
            self.precision
        }
    }

    pub(crate) fn is_fused(&self) -> bool {
        self.fused
    }
}
