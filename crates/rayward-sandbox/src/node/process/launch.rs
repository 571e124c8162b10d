//! Working out a container's [`Blueprint`], and starting a process from it.

use std::{
    collections::BTreeMap,
    fs,
    os::fd::OwnedFd,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::Container;
use nix::{
    sched::{CloneFlags, unshare},
    sys::signal::{Signal, kill},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{UnixStream, unix::pipe},
    process::{Child, Command},
    task::JoinHandle,
};

use super::{
    LocalPod, Shared, downward::Downward, env, image::Image, network, sources::Sources, volumes,
};
use crate::{
    helper::{
        Role,
        container::{Blueprint, Mount},
        enter::Process,
    },
    namespaces,
    node::status::{KILLED, Wait},
    state::RunDir,
};

/// On failure, gives the reason for the container to wait with.
pub(super) async fn blueprint(
    pod: &LocalPod,
    shared: &Shared,
    container: &Container,
    run: &RunDir,
) -> Result<Blueprint, (Wait, anyhow::Error)> {
    let settings = &pod.cluster.settings;
    let image = Image::find(
        container.image.as_deref().unwrap_or_default(),
        &settings.ray,
        &settings.images,
    )
    .map_err(|error| (Wait::ImagePullBackOff, error))?;
    configure(pod, shared, container, image, run)
        .await
        .map_err(|error| (Wait::CreateContainerConfigError, error))
}

async fn configure(
    pod: &LocalPod,
    shared: &Shared,
    container: &Container,
    image: Image<'_>,
    run: &RunDir,
) -> Result<Blueprint> {
    let sources = Sources::fetch(pod, env::references(container)).await?;
    let declared =
        env::declared(container, &Downward { pod: &pod.object, address: pod.address }, &sources)?;
    let expanded = |words: &Option<Vec<String>>| {
        words.iter().flatten().map(|word| env::expand(word, &declared)).collect()
    };
    let argv = image.argv(expanded(&container.command), expanded(&container.args));

    let contents = image.contents(&pod.cluster.settings);
    let hostname = network::hostname(&pod.object);
    let mut mounts = contents.mounts;
    mounts.extend(shared.volumes.system_mounts());
    let termination_log =
        container.termination_message_path.as_deref().unwrap_or("/dev/termination-log");
    mounts.insert(
        volumes::absolute(termination_log),
        Mount { source: run.termination_log(), read_only: false },
    );
    for mount in container.volume_mounts.iter().flatten() {
        mounts
            .insert(volumes::absolute(&mount.mount_path), shared.volumes.mount(mount, &declared)?);
    }

    let mut env: BTreeMap<_, _> = contents.env;
    env.insert("HOSTNAME".into(), hostname.clone());
    env.extend(declared);
    Ok(Blueprint {
        argv,
        env,
        working_dir: container
            .working_dir
            .as_deref()
            .map_or(contents.working_dir, volumes::absolute),
        hostname,
        network: shared.network.path(),
        root: run.root(),
        programs: contents.programs,
        mounts,
    })
}

/// A container whose command has begun.
pub(super) struct Running {
    child: Child,
    pid: u32,
    log: JoinHandle<std::io::Result<()>>,
    process_file: PathBuf,
}

pub(super) async fn start(blueprint: Blueprint, run: &RunDir) -> Result<Running> {
    fs::create_dir_all(run.root())?;
    fs::write(run.termination_log(), "")?;
    let (output, log) = capture_log(&run.log())?;
    let (mut channel, theirs) = UnixStream::pair()?;
    let theirs = theirs.into_std()?;
    theirs.set_nonblocking(false)?;

    let mut command = Command::from(Role::Container.command_from_helper()?);
    command
        .stdin(OwnedFd::from(theirs))
        .stdout(output.try_clone()?)
        .stderr(output)
        .kill_on_drop(true);
    let child = namespaces::on_own_thread(move || {
        unshare(CloneFlags::CLONE_NEWPID)?;
        Ok(command.spawn()?)
    })?;
    let pid = child.id().context("the container ended at once")?;

    channel.write_all(&serde_json::to_vec(&blueprint)?).await?;
    channel.shutdown().await?;
    let mut failure = String::new();
    channel.read_to_string(&mut failure).await?;
    ensure!(failure.is_empty(), "{failure}");

    let process = Process { pid, env: blueprint.env, working_dir: blueprint.working_dir };
    fs::write(run.process(), serde_json::to_vec(&process)?)?;
    Ok(Running { child, pid, log, process_file: run.process() })
}

/// A pipe comes between, because `echo > /dev/stderr` would truncate a file.
fn capture_log(path: &Path) -> Result<(OwnedFd, JoinHandle<std::io::Result<()>>)> {
    let (writer, mut reader) = pipe::pipe()?;
    let mut file = tokio::fs::File::from_std(fs::File::create(path)?);
    let copy = tokio::spawn(async move { tokio::io::copy(&mut reader, &mut file).await.map(drop) });
    Ok((writer.into_blocking_fd()?, copy))
}

impl Running {
    /// A way to send SIGTERM while waiting for [`Self::exited`].
    pub(super) fn terminator(&self) -> impl FnOnce() + use<> {
        let pid = namespaces::pid(self.pid);
        move || {
            let _ = kill(pid, Signal::SIGTERM);
        }
    }

    pub(super) async fn exited(&mut self) {
        let _ = self.child.wait().await;
    }

    /// Kills whatever is left, completes the log, and gives the exit code.
    pub(super) async fn finish(mut self) -> i32 {
        let _ = self.child.start_kill();
        let code = self.child.wait().await.map_or(KILLED, namespaces::exit_code);
        let _ = self.log.await;
        let _ = fs::remove_file(self.process_file);
        code
    }
}
