//! Finding a model's files, in a folder or in the Hugging Face cache.

use std::path::{Path, PathBuf};

use hf_hub::{HFClient, HFError};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Where a pretrained model comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// A repository on the Hugging Face hub.
    Hub {
        /// Such as `FacebookAI/roberta-base`.
        name: String,
        /// A commit, branch or tag.
        revision: String,
    },
    /// A folder with the files of such a repository.
    Folder(PathBuf),
}

impl Source {
    /// A folder if there is one of this name or it is written as a path; otherwise a hub name,
    /// with an optional `@revision`.
    pub fn parse(name: &str) -> Self {
        let path = Path::new(name);
        if path.is_dir() || path.is_absolute() || name.starts_with('.') {
            return Self::Folder(path.into());
        }
        let (name, revision) = name.split_once('@').unwrap_or((name, "main"));
        Self::Hub {
            name: name.into(),
            revision: revision.into(),
        }
    }

    /// The folder that holds `files`, and this source with its revision fixed to a commit.
    /// Files that are in the cache cost no network request.
    pub(crate) fn fetch(
        &self,
        files: &[&'static str],
        on_download: &dyn Fn(&str),
    ) -> Result<(PathBuf, Source)> {
        let (name, mut revision) = match self {
            Self::Folder(folder) => return Ok((folder.clone(), self.clone())),
            Self::Hub { name, revision } => (name, revision.clone()),
        };
        let client = HFClient::builder().retry_max_attempts(2).build_sync();
        let client = client.map_err(|error| hub_error(error, name, files[0]))?;
        let (owner, model) = hf_hub::split_id(name);
        let repository = client.model(owner, model);
        let mut folder = PathBuf::new();
        for &file in files {
            let request = || {
                repository
                    .download_file()
                    .filename(file)
                    .revision(&revision)
            };
            folder = match request().local_files_only(true).send() {
                Ok(path) => path,
                Err(_) if is_offline() => return Err(Error::Offline { name: name.clone() }),
                Err(_) => {
                    on_download(&format!("{name}/{file}"));
                    request()
                        .send()
                        .map_err(|error| hub_error(error, name, file))?
                }
            };
            // The cache keeps a file in a folder named after its commit.
            folder.pop();
            revision = folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
        }
        Ok((
            folder,
            Self::Hub {
                name: name.clone(),
                revision,
            },
        ))
    }
}

/// The Python client's switch, which the Rust client ignores.
fn is_offline() -> bool {
    let value = std::env::var("HF_HUB_OFFLINE").unwrap_or_default();
    ["1", "on", "yes", "true"].contains(&value.to_ascii_lowercase().as_str())
}

fn hub_error(error: HFError, name: &str, file: &'static str) -> Error {
    let name = name.into();
    match error {
        HFError::RepoNotFound { .. }
        | HFError::RevisionNotFound { .. }
        | HFError::EntryNotFound { .. }
        | HFError::AuthRequired { .. }
        | HFError::Forbidden { .. } => Error::NotOnHub {
            name,
            file,
            source: error.into(),
        },
        _ => Error::Download {
            name,
            file,
            source: error.into(),
        },
    }
}
