//! The whole state of a run, in one safetensors file.

use std::path::PathBuf;
use std::time::Duration;

use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};

use super::{Optimizer, Schedule};
use crate::{Error, Result, Tensors, files};

const FORMAT: u32 = 1;
const METADATA_KEY: &str = "tsumugi";
const BEST: &str = "best/";

/// Where and how often a run is saved.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    /// The file. If it exists, the run resumes from it.
    pub path: PathBuf,
    /// A digest of the task's data and settings, so that no other run is resumed by mistake.
    pub identity: String,
    /// The time between saves. A run is also saved after each epoch.
    pub interval: Duration,
}

/// How far a run has come.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Position {
    pub step: usize,
    /// The sum of the losses in this epoch so far.
    pub loss: f64,
    /// The development score after each epoch.
    pub scores: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    identity: String,
    schedule: Schedule,
    position: Position,
}

impl Checkpoint {
    pub(super) fn save(
        &self,
        schedule: &Schedule,
        position: &Position,
        optimizer: &Optimizer,
        best: &Tensors,
    ) -> Result<()> {
        let header = Header {
            format: FORMAT,
            identity: self.identity.clone(),
            schedule: schedule.clone(),
            position: position.clone(),
        };
        let header = serde_json::to_string(&header).map_err(Error::damaged(&self.path))?;
        let mut tensors = optimizer.state();
        tensors.extend(
            best.iter()
                .map(|(name, tensor)| (format!("{BEST}{name}"), tensor.clone())),
        );
        files::write_tensors(
            &self.path,
            &tensors,
            Some([(METADATA_KEY.into(), header)].into()),
        )
    }

    /// Restores the optimiser and returns the position and best weights; with no file, the start.
    pub(super) fn resume(
        &self,
        schedule: &Schedule,
        optimizer: &mut Optimizer,
    ) -> Result<(Position, Tensors)> {
        let path = &self.path;
        if !path.try_exists().map_err(Error::io("read", path))? {
            return Ok(Default::default());
        }
        let bytes = files::map(path)?;
        let (_, metadata) = SafeTensors::read_metadata(&bytes).map_err(Error::damaged(path))?;
        let header = metadata
            .metadata()
            .as_ref()
            .and_then(|entries| entries.get(METADATA_KEY));
        let header = header
            .ok_or("it is not a checkpoint")
            .map_err(Error::damaged(path))?;
        let header: Header = files::parse_versioned_json(header.as_bytes(), path, FORMAT)?;
        if header.identity != self.identity || header.schedule != *schedule {
            return Err(Error::OtherRun(path.clone()));
        }
        let tensors = files::read_tensors(&bytes, path)?;
        optimizer.restore(&tensors).map_err(Error::damaged(path))?;
        let best = tensors
            .into_iter()
            .filter_map(|(name, tensor)| Some((name.strip_prefix(BEST)?.into(), tensor)));
        Ok((header.position, best.collect()))
    }
}
