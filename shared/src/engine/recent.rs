//! What an instance remembers of earlier requests. It decides what to read early, and never what is allowed.

use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lru::LruCache;

const REMEMBERED: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

pub(crate) struct Recent<T>(Mutex<LruCache<String, T>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::new(LruCache::sparse(REMEMBERED)))
    }
}

impl<T: Clone> Recent<T> {
    pub fn get(&self, key: &str) -> Option<T> {
        self.lock().get(key).cloned()
    }

    pub fn put(&self, key: &str, value: T) {
        self.lock().put(key.to_owned(), value);
    }

    pub fn forget(&self, key: &str) {
        self.lock().pop(key);
    }

    fn lock(&self) -> MutexGuard<'_, LruCache<String, T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
