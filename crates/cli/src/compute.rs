//! Options that choose how a model runs.

use clap::ValueEnum;
use rst_parser::Tuning;

#[derive(Clone, Copy, clap::Args)]
pub struct Compute {
    /// The precision of the pretrained layers. A GPU takes int8 for bf16
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub precision: Precision,
    /// Where to run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub device: Device,
}

/// What the value of `--lora` asks for.
pub fn tuning(rank: usize) -> Tuning {
    match rank {
        0 => Tuning::Full,
        _ => Tuning::Lora { rank },
    }
}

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
