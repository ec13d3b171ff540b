//! Options that choose how a model runs.

use clap::ValueEnum;

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Device {
    #[default]
    Auto,
    Cpu,
    Cuda,
    Metal,
}

impl From<Device> for rst_parser::DeviceChoice {
    fn from(device: Device) -> Self {
        match device {
            Device::Auto => Self::Auto,
            Device::Cpu => Self::Cpu,
            Device::Cuda => Self::Cuda,
            Device::Metal => Self::Metal,
        }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Precision {
    #[default]
    Int8,
    Bf16,
    F32,
}

impl From<Precision> for rst_parser::Precision {
    fn from(precision: Precision) -> Self {
        match precision {
            Precision::Int8 => Self::Int8,
            Precision::Bf16 => Self::Bf16,
            Precision::F32 => Self::F32,
        }
    }
}
