//! Claiming the folder that a run writes to.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::Phase;
use crate::model::{CHECKPOINT, ENCODER, MANIFEST, PRETRAINING_CHECKPOINT, WEIGHTS};
use crate::{Error, Result};

const LOCK: &str = "training.lock";

/// A folder that only this run writes to, until this is dropped or the process ends.
pub(super) struct RunFolder {
    path: PathBuf,
    pretrains: bool,
    _lock: File,
}

impl RunFolder {
    pub(super) fn claim(path: &Path, pretrains: bool) -> Result<Self> {
        let in_use = |why| Error::FolderInUse {
            folder: path.into(),
            why,
        };
        let has = |name| path.join(name).exists();
        // With a checkpoint beside them, these are a killed run's own.
        if [MANIFEST, WEIGHTS, ENCODER].into_iter().any(has) && !has(CHECKPOINT) {
            return Err(in_use("it already holds a model"));
        }
        let lock = std::fs::create_dir_all(path).and_then(|()| File::create(path.join(LOCK)));
        let lock = lock.map_err(tensor_core::Error::io("write to", path))?;
        // Some cluster file systems have no locks, and training must still work there.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(in_use("another run is training there"));
        }
        // The first phase's checkpoint stays to the end, and so tells which kind of run this was.
        if let Some(begun) = [PRETRAINING_CHECKPOINT, CHECKPOINT]
            .into_iter()
            .find(|&name| has(name))
            && pretrains != (begun == PRETRAINING_CHECKPOINT)
        {
            return Err(tensor_core::Error::OtherRun(path.join(begun)).into());
        }
        Ok(Self {
            path: path.into(),
            pretrains,
            _lock: lock,
        })
    }

    pub(super) fn checkpoint(&self, phase: Phase) -> PathBuf {
        self.path.join(match phase {
            Phase::Pretraining => PRETRAINING_CHECKPOINT,
            Phase::Gold => CHECKPOINT,
        })
    }

    /// Deletes what only a running job needs.
    pub(super) fn finish(self) -> Result<()> {
        let pretraining = self.pretrains.then(|| self.checkpoint(Phase::Pretraining));
        let files = [
            Some(self.checkpoint(Phase::Gold)),
            pretraining,
            Some(self.path.join(LOCK)),
        ];
        for path in files.into_iter().flatten() {
            std::fs::remove_file(&path).map_err(tensor_core::Error::io("delete", &path))?;
        }
        Ok(())
    }
}
