//! What one instance of a function holds between requests.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use aws_config::SdkConfig;

use super::recent::Recent;
use super::roster::RosterCache;
use super::subject::Subjects;
use crate::base::clock::Clock;
use crate::base::config::Config;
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
    pub subjects: &'static Subjects,
    pub(super) rosters: RosterCache,
    recent: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

impl App {
    pub fn new(
        config: Config,
        clock: Clock,
        aws: &SdkConfig,
        files: Arc<dyn Files>,
        subjects: &'static Subjects,
    ) -> Self {
        let store = Store::new(aws, &config.table_prefix, clock.clone());
        let limiter = Limiter::new(store.clone(), clock.clone());
        Self(Arc::new(Instance {
            config,
            clock,
            store,
            files,
            limiter,
            subjects,
            rosters: RosterCache::default(),
            recent: Mutex::default(),
        }))
    }

    /// An instance on AWS, with files in the stack's bucket.
    pub fn on_aws(config: Config, aws: &SdkConfig, subjects: &'static Subjects) -> Self {
        let files: Arc<dyn Files> = match &config.files_bucket {
            Some(bucket) => Arc::new(S3Files::new(aws, bucket)),
            None => Arc::new(NoFiles),
        };
        Self::new(config, Clock::system(), aws, files, subjects)
    }

    /// An instance on AWS for a function that only deals in credentials, and so links no subject and no S3 client.
    pub fn on_aws_for_credentials(config: Config, aws: &SdkConfig) -> Self {
        static NONE: Subjects = Subjects::new(&[]);
        Self::new(config, Clock::system(), aws, Arc::new(NoFiles), &NONE)
    }

    /// The values of one type that this instance saw last.
    pub(crate) fn recent<T: Send + 'static>(&self) -> Arc<Recent<T>> {
        let mut by_type = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let recent = by_type.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(Recent::<T>::default()));
        recent.clone().downcast().unwrap_or_default()
    }
}

impl Deref for App {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        &self.0
    }
}
