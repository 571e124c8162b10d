//! What Ray keeps in Redis, and how to erase it.
//!
//! The server is a tenant's, so it is not trusted. That is why this module speaks the protocol
//! itself: the `redis` crate neither bounds a reply's size nor lets its caller vet each address
//! that it dials.

mod connection;
mod error;
pub mod job;
mod layout;
mod lookup;
mod marker;
mod reach;
pub mod resp;
mod scan;
mod search;
mod store;
mod tls;
mod topology;

pub use error::Error;
pub use marker::Marker;
pub use reach::Reach;
pub use search::KeySearch;
pub use store::{DeleteError, Store};
pub use tls::Tls;

/// A Redis, as a head pod is told of it. It holds credentials, so it cannot be printed.
#[derive(Clone)]
pub struct Target {
    /// A name, or an IP address without brackets.
    pub host: String,
    /// The TCP port.
    pub port: u16,
    /// The TLS settings, for a `rediss://` address.
    pub tls: Option<Tls>,
    /// An ACL user. As in Ray, it counts only with a password.
    pub username: Option<String>,
    /// The password. An empty one counts as none.
    pub password: Option<String>,
    /// The pod's DNS search list. If it is empty, names are looked up as this host does.
    pub search: Vec<String>,
    /// Which addresses may be dialled.
    pub reach: Reach,
}

impl Target {
    fn password(&self) -> Option<&str> {
        self.password.as_deref().filter(|password| !password.is_empty())
    }

    fn username(&self) -> Option<&str> {
        self.username.as_deref().filter(|username| !username.is_empty())
    }
}
