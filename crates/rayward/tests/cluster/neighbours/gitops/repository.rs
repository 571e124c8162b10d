//! A Git repository that starts with `deploy/`, and that pods can fetch over HTTP.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;

use rayward_sandbox::Sandbox;
use tempfile::TempDir;
use tokio::process::{Child, Command};

use crate::install::run;

pub(super) const URL: &str = "http://10.244.0.1:8418/cgi-bin/git/repository";
const DEPLOY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy");
const BACKEND: &str = "#!/bin/sh
GIT_CONFIG_GLOBAL=$PWD/config GIT_PROJECT_ROOT=$PWD GIT_HTTP_EXPORT_ALL=1 exec git http-backend";
/// Python runs a CGI program as `nobody`, who does not own the repository.
const CONFIG: &str = "[safe]\ndirectory = *\n[user]\nname = test\nemail = test@example.com\n";

pub(super) struct Repository {
    _server: Child,
    folder: TempDir,
}

impl Repository {
    pub(super) async fn serve(sandbox: &Sandbox) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        fs::create_dir_all(root.join("cgi-bin")).unwrap();
        fs::create_dir_all(root.join("repository/team")).unwrap();
        fs::write(root.join("cgi-bin/git"), BACKEND).unwrap();
        fs::write(root.join("config"), CONFIG).unwrap();
        for path in [root, &root.join("cgi-bin/git")] {
            fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
        }
        let mut server = sandbox.on_node("sh").unwrap();
        server.args(["-c", r#"cd "$0" && exec python3 -m http.server --cgi -b 10.244.0.1 8418"#]);
        let server = server.arg(root).stderr(Stdio::null()).spawn().unwrap();

        let repository = Self { _server: server, folder };
        run(Command::new("cp").args(["-a", DEPLOY]).arg(repository.path(""))).await.unwrap();
        repository.git(&["init", "--initial-branch=main"]).await;
        repository.commit().await;
        repository
    }

    pub(super) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub(super) fn write(&self, path: &str, text: &str) {
        fs::write(self.path(path), text).unwrap();
    }

    /// Commits every change, and gives the commit's hash.
    pub(super) async fn commit(&self) -> String {
        self.git(&["add", "--all"]).await;
        self.git(&["commit", "--message=Change"]).await;
        self.head().await
    }

    /// Reverts the last commit, and gives the new commit's hash.
    pub(super) async fn revert(&self) -> String {
        self.git(&["revert", "--no-edit", "HEAD"]).await;
        self.head().await
    }

    pub(super) async fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"]).await.trim().to_owned()
    }

    fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join("repository").join(path)
    }

    async fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.current_dir(self.path("")).env("GIT_CONFIG_GLOBAL", self.folder.path().join("config"));
        run(git.args(args)).await.unwrap().0
    }
}
