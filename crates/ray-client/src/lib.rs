//! A client for Ray's REST APIs.
