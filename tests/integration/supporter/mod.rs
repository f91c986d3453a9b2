//! Tests of supporter.
