//! Runs whose results are kept, so that a grid resumes and several processes can share it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tensor_core::files;

const FORMAT: u32 = 1;

/// One run of a grid.
pub struct Run {
    folder: PathBuf,
    setting: Value,
}

#[derive(serde::Deserialize)]
struct Record<T> {
    result: T,
}

impl Run {
    /// `setting` is all that the result depends on: a run with another one is another run.
    pub fn new(grid: &Path, name: &str, setting: Value) -> Self {
        let digest = files::checksum(setting.to_string().as_bytes());
        Self {
            folder: grid.join("runs").join(format!("{name}-{}", &digest[..12])),
            setting,
        }
    }

    /// The result, if any process has finished the run.
    pub fn result<T: DeserializeOwned>(&self) -> anyhow::Result<Option<T>> {
        let path = self.record();
        if !path.exists() {
            return Ok(None);
        }
        let record: Record<T> = files::parse_versioned_json(&files::map(&path)?, &path, FORMAT)?;
        Ok(Some(record.result))
    }

    /// Does the run, unless it is finished or another process is at it. `work` gets a folder that
    /// outlasts a kill, and is deleted once the result is stored.
    pub fn complete<T: Serialize>(
        &self,
        work: impl FnOnce(&Path) -> anyhow::Result<T>,
    ) -> anyhow::Result<()> {
        let lock = fs::create_dir_all(&self.folder)
            .and_then(|()| File::create(self.folder.join("lock")))
            .with_context(|| format!("cannot write to {}", self.folder.display()))?;
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok(());
        }
        let scratch = self.folder.join("work");
        if !self.record().exists() {
            let record =
                json!({ "format": FORMAT, "setting": self.setting, "result": work(&scratch)? });
            files::replace(&self.record(), &format!("{record:#}\n"))?;
        }
        if scratch.exists() {
            fs::remove_dir_all(&scratch)
                .with_context(|| format!("cannot delete {}", scratch.display()))?;
        }
        Ok(())
    }

    /// The result of a run that this or another process has begun, once that is done with it.
    pub fn wait<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        File::open(self.folder.join("lock"))?.lock_shared()?;
        self.result()?.with_context(|| {
            format!(
                "the process that began {} did not finish it",
                self.folder.display()
            )
        })
    }

    fn record(&self) -> PathBuf {
        self.folder.join("result.json")
    }
}
