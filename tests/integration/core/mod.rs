//! Keys, the pipeline, REST and the local server.

mod confirming;
