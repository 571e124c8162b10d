//! The flags that say which Redis to sweep. None takes a password, which `ps` would show.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ray_client::redis::{Reach, Target, Tls};
use rayward_plan::redis::Address;

#[derive(clap::Args)]
#[group(id = "redis")]
pub(super) struct Args {
    /// host:port, or rediss://host:port for TLS. A Sentinel, a replica or a Cluster's node will do
    address: String,
    #[command(flatten)]
    login: Login,
}

/// The login and TLS flags for a Redis that the command line names.
#[derive(clap::Args)]
pub(crate) struct Login {
    /// A file with the ACL user's name [default: $REDIS_USERNAME]
    #[arg(long, value_name = "FILE")]
    username_file: Option<PathBuf>,
    /// A file with the password [default: $REDIS_PASSWORD]
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// The CA that signed Redis's certificate, as PEM [default: the system's roots]
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// A client certificate, as PEM
    #[arg(long, value_name = "FILE", requires = "key_file")]
    cert_file: Option<PathBuf>,
    /// The client certificate's key, as PEM
    #[arg(long, value_name = "FILE", requires = "cert_file")]
    key_file: Option<PathBuf>,
    /// The name in Redis's certificate, if the address has another
    #[arg(long, value_name = "NAME")]
    server_name: Option<String>,
}

impl Args {
    pub(super) fn target(&self) -> Result<Target> {
        self.login.target(&self.address)
    }
}

impl Login {
    /// The connection settings for a command whose `--redis` is optional, or `None` if it was not given.
    pub(crate) fn target_if_given(&self, address: Option<&str>) -> Result<Option<Target>> {
        let files = [&self.username_file, &self.password_file, &self.ca_file, &self.cert_file];
        let is_unused = files == [&None; 4] && self.server_name.is_none();
        ensure!(address.is_some() || is_unused, "say with --redis which Redis the login is for");
        address.map(|address| self.target(address)).transpose()
    }

    fn target(&self, address: &str) -> Result<Target> {
        let (address, login) = Address::parse(address)?;
        let tls = Tls {
            ca: read(self.ca_file.as_deref())?,
            client_cert: read(self.cert_file.as_deref())?,
            client_key: read(self.key_file.as_deref())?,
            server_name: self.server_name.clone(),
        };
        // Otherwise the password would go in the clear, against the user's evident wish.
        ensure!(
            address.tls || [&tls.ca, &tls.client_cert, &tls.server_name] == [&None; 3],
            "the TLS flags need a rediss:// address"
        );
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let username = read(self.username_file.as_deref())?.or_else(|| variable("REDIS_USERNAME"));
        let password = read(self.password_file.as_deref())?.or_else(|| variable("REDIS_PASSWORD"));
        Ok(Target {
            host: address.host,
            port: address.port,
            tls: address.tls.then_some(tls),
            username: username.or(login.username),
            password: password.or(login.password),
            search: Vec::new(),
            reach: Reach::Anywhere,
        })
    }
}

/// A file's text, without the newline that editors add.
fn read(path: Option<&Path>) -> Result<Option<String>> {
    let Some(path) = path else { return Ok(None) };
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Some(text.trim_end_matches(['\r', '\n']).to_owned()))
}
