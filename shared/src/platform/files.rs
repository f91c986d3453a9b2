//! Stored files.

use std::sync::OnceLock;
use std::time::Duration;

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_sdk_s3::Client;
use aws_sdk_s3::presigning::PresigningConfig;

use crate::platform::aws;
use crate::{Error, Result};

/// The API functions' roles reach only the shared area.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Shared,
    Private,
}

impl Area {
    pub const ALL: [Self; 2] = [Self::Shared, Self::Private];

    /// `name` is made of ids, never of what a person typed. An empty one gives the tenant's prefix.
    pub fn path(self, tenant: &str, name: &str) -> String {
        let area = match self {
            Self::Shared => "shared",
            Self::Private => "private",
        };
        format!("{area}/{tenant}/{name}")
    }
}

#[async_trait]
pub trait Files: Send + Sync {
    async fn put(&self, path: &str, bytes: Vec<u8>) -> Result<()>;
    async fn get(&self, path: &str) -> Result<Option<Vec<u8>>>;
    /// Succeeds if there is no such file.
    async fn delete(&self, path: &str) -> Result<()>;
    /// The paths under a prefix that ends with a slash.
    async fn list(&self, prefix: &str) -> Result<Vec<String>>;

    /// A short-lived address from which a browser can save a file too large for a function's reply, if the
    /// storage has such addresses. `file_name` is plain ASCII without quotes.
    async fn download_url(&self, _path: &str, _file_name: &str) -> Result<Option<String>> {
        Ok(None)
    }
}

pub struct S3Files {
    aws: SdkConfig,
    /// Made on first use: most requests touch no file.
    client: OnceLock<Client>,
    bucket: String,
}

impl S3Files {
    pub fn new(aws: &SdkConfig, bucket: &str) -> Self {
        Self { aws: aws.clone(), client: OnceLock::new(), bucket: bucket.to_owned() }
    }

    fn client(&self) -> &Client {
        self.client.get_or_init(|| {
            // An emulator has no host name for each bucket.
            let config =
                aws_sdk_s3::config::Builder::from(&self.aws).force_path_style(self.aws.endpoint_url().is_some());
            Client::from_conf(config.build())
        })
    }
}

#[async_trait]
impl Files for S3Files {
    async fn put(&self, path: &str, bytes: Vec<u8>) -> Result<()> {
        let sent = self.client().put_object().bucket(&self.bucket).key(path).body(bytes.into()).send().await;
        sent.map(drop).map_err(|e| aws::failure("PutObject", &e))
    }

    async fn get(&self, path: &str) -> Result<Option<Vec<u8>>> {
        match self.client().get_object().bucket(&self.bucket).key(path).send().await {
            Ok(object) => Ok(Some(object.body.collect().await.map_err(Error::internal)?.to_vec())),
            Err(e) if e.as_service_error().is_some_and(|e| e.is_no_such_key()) => Ok(None),
            Err(e) => Err(aws::failure("GetObject", &e)),
        }
    }

    async fn delete(&self, path: &str) -> Result<()> {
        let sent = self.client().delete_object().bucket(&self.bucket).key(path).send().await;
        sent.map(drop).map_err(|e| aws::failure("DeleteObject", &e))
    }

    async fn list(&self, prefix: &str) -> Result<Vec<String>> {
        let pages = self.client().list_objects_v2().bucket(&self.bucket).prefix(prefix).into_paginator().send();
        let pages = pages.try_collect().await.map_err(|e| aws::failure("ListObjectsV2", &e))?;
        Ok(pages.into_iter().flat_map(|page| page.contents.unwrap_or_default()).filter_map(|file| file.key).collect())
    }

    async fn download_url(&self, path: &str, file_name: &str) -> Result<Option<String>> {
        let lifetime = PresigningConfig::expires_in(Duration::from_secs(60)).map_err(Error::internal)?;
        let request = self.client().get_object().bucket(&self.bucket).key(path);
        let request = request.response_content_disposition(format!("attachment; filename=\"{file_name}\""));
        let signed = request.presigned(lifetime).await.map_err(|e| aws::failure("presigning", &e))?;
        Ok(Some(signed.uri().to_owned()))
    }
}

/// Stands in where a function has no bucket, and fails every call.
pub struct NoFiles;

#[async_trait]
impl Files for NoFiles {
    async fn put(&self, _: &str, _: Vec<u8>) -> Result<()> {
        Err(no_bucket())
    }

    async fn get(&self, _: &str) -> Result<Option<Vec<u8>>> {
        Err(no_bucket())
    }

    async fn delete(&self, _: &str) -> Result<()> {
        Err(no_bucket())
    }

    async fn list(&self, _: &str) -> Result<Vec<String>> {
        Err(no_bucket())
    }
}

fn no_bucket() -> Error {
    Error::internal("this function has no FILES_BUCKET")
}
