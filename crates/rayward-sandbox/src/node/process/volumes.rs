//! A pod's volumes, as folders in the state directory. Files from Secrets and ConfigMaps follow their source.

use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Component, Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::{
    ConfigMapProjection, DownwardAPIProjection, KeyToPath, PersistentVolumeClaim,
    PersistentVolumeClaimVolumeSource, SecretProjection, ServiceAccount,
    ServiceAccountTokenProjection, Volume, VolumeMount, VolumeProjection,
};
use kube::{Api, ResourceExt, api::PostParams};
use nix::mount::{MntFlags, MsFlags, umount2};
use serde_json::json;

use super::{
    LocalPod,
    downward::{Downward, thousandths},
    env::{self, Env},
    network,
    sources::{Source, Sources},
};
use crate::{helper::container::Mount, namespaces, node::status};

/// The size that container runtimes give `/dev/shm`.
const SHARED_MEMORY: &str = "size=64m";
/// Tokens are never renewed, so they last this many seconds, or until their pod goes.
const TOKEN_LIFE: u32 = 365 * 24 * 60 * 60;
/// How often mounted Secrets and ConfigMaps are read again. A kubelet takes up to a minute or so.
const REFRESH: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Volumes {
    by_name: BTreeMap<String, Mount>,
    /// What every container gets, by its path there.
    system: BTreeMap<PathBuf, Mount>,
    in_memory: Vec<PathBuf>,
}

impl Volumes {
    pub(super) async fn set_up(pod: &LocalPod) -> Result<Self> {
        let mut volumes = Self::default();
        for volume in status::spec(&pod.object).volumes.iter().flatten() {
            let folder = pod.folder().join("volumes").join(&volume.name);
            let mount = volumes
                .fill(pod, volume, folder)
                .await
                .with_context(|| format!("volume {}", volume.name))?;
            volumes.by_name.insert(volume.name.clone(), mount);
        }

        let shared_memory = pod.folder().join("shm");
        volumes.mount_memory(&shared_memory, SHARED_MEMORY)?;
        volumes.system.insert("/dev/shm".into(), Mount { source: shared_memory, read_only: false });
        // An empty profile keeps a login shell from resetting the image's PATH.
        for (name, text) in network::etc_files(&pod.object, pod.address)
            .into_iter()
            .chain([("profile", String::new())])
        {
            let source = pod.folder().join(name);
            fs::write(&source, text)?;
            volumes.system.insert(Path::new("/etc").join(name), Mount { source, read_only: false });
        }
        Ok(volumes)
    }

    async fn fill(&mut self, pod: &LocalPod, volume: &Volume, folder: PathBuf) -> Result<Mount> {
        if let Some(source) = &volume.persistent_volume_claim {
            return claimed(pod, source).await;
        }
        fs::create_dir_all(&folder)?;
        if let Some(empty_dir) = &volume.empty_dir {
            if empty_dir.medium.as_deref() == Some("Memory") {
                let limit =
                    empty_dir.size_limit.as_ref().map(|limit| thousandths(&limit.0)).transpose()?;
                self.mount_memory(
                    &folder,
                    &limit.map(|limit| format!("size={}", limit / 1000)).unwrap_or_default(),
                )?;
            }
            return Ok(Mount { source: folder, read_only: false });
        }

        let (projections, default_mode) = as_projected(volume)?;
        for projection in projections {
            write(&folder, files(pod, projection).await?, default_mode)?;
        }
        Ok(Mount { source: folder, read_only: true })
    }

    /// Brings changes to Secrets and ConfigMaps into their volumes, until it is dropped.
    pub(super) async fn keep_current(&self, pod: &LocalPod) {
        loop {
            tokio::time::sleep(REFRESH).await;
            for volume in status::spec(&pod.object).volumes.iter().flatten() {
                let Ok((projections, default_mode)) = as_projected(volume) else { continue };
                let can_change =
                    |it: &VolumeProjection| it.secret.is_some() || it.config_map.is_some();
                for projection in projections.into_iter().filter(can_change) {
                    // As under a kubelet, the files stay while their source cannot be read.
                    if let Ok(files) = files(pod, projection).await {
                        let _ = write(&self.by_name[&volume.name].source, files, default_mode);
                    }
                }
            }
        }
    }

    fn mount_memory(&mut self, folder: &Path, options: &str) -> Result<()> {
        fs::create_dir_all(folder)?;
        namespaces::mount_new("tmpfs", folder, MsFlags::empty(), options)?;
        self.in_memory.push(folder.to_owned());
        Ok(())
    }

    pub(super) fn system_mounts(&self) -> BTreeMap<PathBuf, Mount> {
        self.system.clone()
    }

    pub(super) fn mount(&self, wanted: &VolumeMount, env: &Env) -> Result<Mount> {
        let volume = self
            .by_name
            .get(&wanted.name)
            .with_context(|| format!("the pod has no volume {}", wanted.name))?;
        let sub_path = wanted
            .sub_path_expr
            .as_deref()
            .map(|text| env::expand(text, env))
            .or(wanted.sub_path.clone());
        let source = volume.source.join(absolute(&sub_path.unwrap_or_default()).strip_prefix("/")?);
        if !source.exists() {
            fs::create_dir_all(&source)?;
        }
        Ok(Mount { source, read_only: volume.read_only || wanted.read_only == Some(true) })
    }
}

impl Drop for Volumes {
    fn drop(&mut self) {
        for folder in &self.in_memory {
            let _ = umount2(folder, MntFlags::MNT_DETACH);
        }
    }
}

/// Resolves a path from the root, above which `..` cannot climb.
pub(super) fn absolute(path: &str) -> PathBuf {
    let mut resolved = PathBuf::from("/");
    for component in Path::new(path).components() {
        match component {
            Component::Normal(name) => resolved.push(name),
            Component::ParentDir => drop(resolved.pop()),
            _ => {}
        }
    }
    resolved
}

/// A folder for each claim's UID, so that a new claim with an old name starts empty.
async fn claimed(pod: &LocalPod, source: &PersistentVolumeClaimVolumeSource) -> Result<Mount> {
    let (name, namespace) = (&source.claim_name, pod.object.namespace().unwrap_or_default());
    let claims = Api::<PersistentVolumeClaim>::namespaced(pod.cluster.client.clone(), &namespace);
    let claim = claims.get_opt(name).await?.filter(|it| it.metadata.deletion_timestamp.is_none());
    let uid = claim
        .and_then(|claim| claim.uid())
        .with_context(|| format!("persistentvolumeclaim {name:?} is missing or being deleted"))?;
    let folder = pod.cluster.state.claim(&uid);
    fs::create_dir_all(&folder)?;
    Ok(Mount { source: folder, read_only: source.read_only == Some(true) })
}

/// Every volume of files is a special case of a projected one. Gives its sources and its default mode.
fn as_projected(volume: &Volume) -> Result<(Vec<VolumeProjection>, Option<i32>)> {
    let mut only = VolumeProjection::default();
    let default_mode = match volume.clone() {
        Volume { projected: Some(it), .. } => {
            return Ok((it.sources.unwrap_or_default(), it.default_mode));
        }
        Volume { config_map: Some(it), .. } => {
            only.config_map =
                Some(ConfigMapProjection { name: it.name, items: it.items, optional: it.optional });
            it.default_mode
        }
        Volume { secret: Some(it), .. } => {
            let name = it.secret_name.unwrap_or_default();
            only.secret = Some(SecretProjection { name, items: it.items, optional: it.optional });
            it.default_mode
        }
        Volume { downward_api: Some(it), .. } => {
            only.downward_api = Some(DownwardAPIProjection { items: it.items });
            it.default_mode
        }
        _ => bail!(
            "the sandbox supports only emptyDir, configMap, secret, downwardAPI, projected and persistentVolumeClaim volumes"
        ),
    };
    Ok((vec![only], default_mode))
}

struct File {
    path: String,
    contents: Vec<u8>,
    mode: Option<i32>,
}

/// Replaces each file that differs in one step, so a `subPath` mount keeps the old one.
fn write(folder: &Path, files: Vec<File>, default_mode: Option<i32>) -> Result<()> {
    // No volume's name has a dot.
    let draft = folder.with_extension("new");
    for File { path, contents, mode } in files {
        let path = folder.join(path);
        if fs::read(&path).is_ok_and(|old| old == contents) {
            continue;
        }
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&draft, contents)?;
        let mode = mode.or(default_mode).unwrap_or(0o644);
        fs::set_permissions(&draft, fs::Permissions::from_mode(mode.cast_unsigned()))?;
        fs::rename(&draft, path)?;
    }
    Ok(())
}

async fn files(pod: &LocalPod, projection: VolumeProjection) -> Result<Vec<File>> {
    match projection {
        VolumeProjection { secret: Some(it), .. } => {
            keys(pod, Source::Secret(it.name), it.items, it.optional).await
        }
        VolumeProjection { config_map: Some(it), .. } => {
            keys(pod, Source::ConfigMap(it.name), it.items, it.optional).await
        }
        VolumeProjection { service_account_token: Some(it), .. } => Ok(vec![token(pod, it).await?]),
        VolumeProjection { downward_api: Some(it), .. } => {
            let downward = Downward { pod: &pod.object, address: pod.address };
            let files = it.items.into_iter().flatten().map(|item| {
                let text = match (&item.field_ref, &item.resource_field_ref) {
                    (Some(field), _) => downward.field(&field.field_path)?,
                    (_, Some(selector)) => downward.resource(selector, None)?,
                    _ => String::new(),
                };
                Ok(File { path: item.path, contents: text.into_bytes(), mode: item.mode })
            });
            files.collect()
        }
        _ => bail!(
            "the sandbox projects only secret, configMap, downwardAPI and serviceAccountToken"
        ),
    }
}

async fn keys(
    pod: &LocalPod,
    source: Source,
    items: Option<Vec<KeyToPath>>,
    optional: Option<bool>,
) -> Result<Vec<File>> {
    let sources = Sources::fetch(pod, vec![source.clone()]).await?;
    let Some(items) = items else {
        let data = sources.all(&source, optional)?.cloned().unwrap_or_default();
        return Ok(data
            .into_iter()
            .map(|(path, contents)| File { path, contents, mode: None })
            .collect());
    };
    let mut files = Vec::new();
    for item in items {
        let contents = sources.key(&source, &item.key, optional)?.cloned();
        files.extend(contents.map(|contents| File { path: item.path, contents, mode: item.mode }));
    }
    Ok(files)
}

async fn token(pod: &LocalPod, projection: ServiceAccountTokenProjection) -> Result<File> {
    let LocalPod { cluster, object, .. } = pod;
    let request = serde_json::from_value(json!({"spec": {
        "audiences": Vec::from_iter(projection.audience),
        "expirationSeconds": TOKEN_LIFE,
        "boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": object.name_any(), "uid": object.uid()},
    }}))?;
    let account = status::spec(object).service_account_name.as_deref().unwrap_or("default");
    let accounts = Api::<ServiceAccount>::namespaced(
        cluster.client.clone(),
        &object.namespace().unwrap_or_default(),
    );
    let answer = accounts.create_token_request(account, &PostParams::default(), &request).await?;
    let token =
        answer.status.and_then(|status| status.token).context("the API server issued no token")?;
    Ok(File { path: projection.path, contents: token.into_bytes(), mode: None })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_leaves_the_root() {
        for (path, expected) in
            [("/tmp/ray/", "/tmp/ray"), ("data", "/data"), ("/a/./../../../b", "/b"), ("", "/")]
        {
            assert_eq!(absolute(path), Path::new(expected));
        }
    }
}
