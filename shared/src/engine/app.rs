//! What one instance of a function holds between requests.

use std::ops::Deref;
use std::sync::Arc;

use aws_config::SdkConfig;

use crate::base::clock::Clock;
use crate::base::config::Config;
use crate::club::roster::RosterCache;
use crate::identity::Seen;
use crate::platform::files::{Files, NoFiles, S3Files};
use crate::platform::rate::Limiter;
use crate::platform::store::Store;

#[derive(Clone)]
pub struct App(Arc<Instance>);

pub struct Instance {
    pub config: Config,
    pub clock: Clock,
    pub store: Store,
    pub files: Arc<dyn Files>,
    pub limiter: Limiter,
    pub(crate) seen: Seen,
    pub(crate) rosters: RosterCache,
}

impl App {
    pub fn new(config: Config, clock: Clock, aws: &SdkConfig, files: Arc<dyn Files>) -> Self {
        let store = Store::new(aws, &config.table_prefix, clock.clone());
        let limiter = Limiter::new(store.clone(), clock.clone());
        let (seen, rosters) = Default::default();
        Self(Arc::new(Instance { config, clock, store, files, limiter, seen, rosters }))
    }

    /// An instance on AWS, with files in the stack's bucket.
    pub fn on_aws(config: Config, aws: &SdkConfig) -> Self {
        let files: Arc<dyn Files> = match &config.files_bucket {
            Some(bucket) => Arc::new(S3Files::new(aws, bucket)),
            None => Arc::new(NoFiles),
        };
        Self::new(config, Clock::system(), aws, files)
    }

    /// An instance on AWS for a function that never touches a file, and so links no S3 client.
    pub fn on_aws_without_files(config: Config, aws: &SdkConfig) -> Self {
        Self::new(config, Clock::system(), aws, Arc::new(NoFiles))
    }
}

impl Deref for App {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        &self.0
    }
}
