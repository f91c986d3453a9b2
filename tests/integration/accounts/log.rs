//! Catches what this thread logs, at every level.

use std::fs::File;
use std::io::{Read, Seek};
use std::sync::Arc;

use tracing::subscriber::DefaultGuard;
use tracing::{Dispatch, Level};
use tracing_subscriber::prelude::*;

pub struct Log {
    file: Arc<File>,
    _second: Dispatch,
    _logging: DefaultGuard,
}

impl Log {
    pub fn start() -> Self {
        let file = Arc::new(tempfile::tempfile().unwrap());
        let lines = tracing_subscriber::fmt::layer().json().with_writer(file.clone());
        Self {
            file,
            // With only one dispatcher, `tracing` would let other tests' threads switch these lines off for good.
            _second: Dispatch::new(tracing_subscriber::registry()),
            _logging: tracing_subscriber::registry()
                .with(lines)
                .with(shared::platform::http::own_crates(Level::TRACE))
                .set_default(),
        }
    }

    pub fn text(&self) -> String {
        let (mut file, mut text) = (&*self.file, String::new());
        file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
        text
    }
}
