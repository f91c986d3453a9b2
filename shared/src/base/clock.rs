//! The injected clock. Nothing else reads the time of day.

use std::sync::Arc;

use jiff::Timestamp;

#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Timestamp + Send + Sync>);

impl Clock {
    pub fn new(source: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self(Arc::new(source))
    }

    pub fn system() -> Self {
        Self::new(Timestamp::now)
    }

    /// The time in whole seconds, which is all that records and replies carry.
    pub fn now(&self) -> Timestamp {
        self.now_and_microsecond().0
    }

    /// With how far that second has run, to put what happens within it in order.
    pub fn now_and_microsecond(&self) -> (Timestamp, i32) {
        let exact = (self.0)();
        (Timestamp::from_second(exact.as_second()).unwrap_or(exact), exact.subsec_microsecond())
    }
}
