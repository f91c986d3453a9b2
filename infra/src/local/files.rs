//! Files in a folder.

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use async_trait::async_trait;
use shared::platform::files::Files;
use shared::{Error, Result};

pub struct FolderFiles(pub PathBuf);

impl FolderFiles {
    fn locate(&self, path: &str) -> Result<PathBuf> {
        if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(Error::internal("a file's path leaves its folder"));
        }
        Ok(self.0.join(path))
    }
}

#[async_trait]
impl Files for FolderFiles {
    async fn put(&self, path: &str, bytes: Vec<u8>) -> Result<()> {
        super::write_whole(&self.locate(path)?, &bytes).map_err(Error::internal)
    }

    async fn get(&self, path: &str) -> Result<Option<Vec<u8>>> {
        if_present(tokio::fs::read(self.locate(path)?).await)
    }

    async fn delete(&self, path: &str) -> Result<()> {
        if_present(tokio::fs::remove_file(self.locate(path)?).await).map(drop)
    }

    async fn list(&self, prefix: &str) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for entry in if_present(std::fs::read_dir(self.locate(prefix)?))?.into_iter().flatten() {
            let entry = entry.map_err(Error::internal)?;
            let path = format!("{prefix}{}", entry.file_name().display());
            if entry.path().is_dir() {
                paths.extend(self.list(&format!("{path}/")).await?);
            } else {
                paths.push(path);
            }
        }
        paths.sort();
        Ok(paths)
    }
}

fn if_present<T>(outcome: io::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).map_err(Error::internal),
    }
}
