//! The OAuth 2.1 engine behind both APIs.
