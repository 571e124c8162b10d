//! The local programs that stand in for container images.

use std::{collections::BTreeMap, path::Path, path::PathBuf};

use anyhow::{Context, Result, bail};

use crate::{
    Version,
    helper::container::Mount,
    programs::{ProgramSet, WRAPPERS},
    simulate::MISSING_TAG,
    supervisor::Settings,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Image<'a> {
    Ray(Version),
    Redis,
    /// One program of the host.
    Program {
        name: &'a str,
        path: &'a Path,
    },
}

/// What an image brings to a container.
pub(super) struct Contents {
    pub(super) env: BTreeMap<String, String>,
    pub(super) working_dir: PathBuf,
    pub(super) programs: Option<PathBuf>,
    pub(super) mounts: BTreeMap<PathBuf, Mount>,
}

const PROGRAM_FOLDER: &str = "/opt/image";
/// Where the real image has its program a second time.
const RAYWARD_ALIAS: &str = "/manager";

impl<'a> Image<'a> {
    /// Any registry may come before a name, and any digest after it.
    pub(super) fn find(
        reference: &str,
        ray: &[Version],
        programs: &'a BTreeMap<String, PathBuf>,
    ) -> Result<Self> {
        Self::recognise(reference, ray, programs)
            .with_context(|| format!("Back-off pulling image {reference:?}"))
    }

    fn recognise(
        reference: &str,
        ray: &[Version],
        programs: &'a BTreeMap<String, PathBuf>,
    ) -> Result<Self> {
        let mut path = reference.split('@').next().unwrap_or_default().rsplit('/');
        let last = path.next().unwrap_or_default();
        let (name, tag) = last.split_once(':').unwrap_or((last, "latest"));
        match (path.next(), name) {
            _ if tag == MISSING_TAG => bail!("no image has the tag {MISSING_TAG}"),
            _ if let Some((name, path)) = programs.get_key_value(name) => {
                Ok(Self::Program { name, path })
            }
            (_, "redis") => Ok(Self::Redis),
            (Some("rayproject"), "ray") => {
                let release = tag.split('-').next().unwrap_or_default();
                let installed = ray
                    .iter()
                    .filter(|version| release == "latest" || release == version.to_string());
                installed.max().copied().map(Self::Ray).with_context(|| {
                    let has = ray.iter().map(Version::to_string).collect::<Vec<_>>().join(", ");
                    format!("Ray {release} is not installed in this sandbox, which has [{has}]; add releases with --ray-version")
                })
            }
            _ => bail!(
                "the sandbox pulls no images, and has stand-ins only for rayproject/ray, redis and {}",
                programs.keys().map(String::as_str).collect::<Vec<_>>().join(", ")
            ),
        }
    }

    /// Combines a container's `command` and `args` with what the real image would run.
    pub(super) fn argv(self, command: Vec<String>, args: Vec<String>) -> Vec<String> {
        let are_redis_options =
            args.first().is_none_or(|first| first.starts_with('-') || first.contains(".conf"));
        let entrypoint = match self {
            _ if !command.is_empty() => command,
            Self::Ray(_) if args.is_empty() => vec!["bash".into()],
            Self::Redis if are_redis_options => vec!["redis-server".into()],
            Self::Program { name, .. } => vec![name.into()],
            Self::Ray(_) | Self::Redis => Vec::new(),
        };
        [entrypoint, args].concat()
    }

    pub(super) fn contents(self, settings: &Settings) -> Contents {
        let (set, home, extra): (_, _, &[_]) = match self {
            Self::Ray(version) => (
                Some(ProgramSet::Ray(version)),
                "/home/ray",
                &[
                    ("RAY_USAGE_STATS_ENABLED", "0"),
                    // No cgroup tells Ray its limit, so each pod would claim 30% of the host's memory.
                    ("RAY_DEFAULT_OBJECT_STORE_MAX_MEMORY_BYTES", "268435456"),
                ],
            ),
            Self::Redis => (Some(ProgramSet::Redis), "/data", &[]),
            Self::Program { .. } => (None, "/", &[]),
        };
        let programs = set.map(|set| settings.cache.prefix(set));
        let own_path = programs.as_ref().map_or(PROGRAM_FOLDER.into(), |prefix| {
            format!("{0}/{WRAPPERS}:{0}/bin", prefix.display())
        });
        let path = format!("{own_path}:/usr/sbin:/usr/bin:/sbin:/bin");
        let env = [("PATH", path.as_str()), ("HOME", home), ("LANG", "C.UTF-8")]
            .into_iter()
            .chain(extra.iter().copied());

        let mut mounts = BTreeMap::new();
        if let Self::Program { name, path } = self {
            let places = [PROGRAM_FOLDER, "/"].map(|folder| Path::new(folder).join(name));
            let alias = (name == "rayward").then(|| RAYWARD_ALIAS.into());
            for place in places.into_iter().chain(alias) {
                mounts.insert(place, Mount { source: path.to_owned(), read_only: true });
            }
        }
        Contents {
            env: env.map(|(name, value)| (name.into(), value.into())).collect(),
            working_dir: home.into(),
            programs,
            mounts,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: Version = Version(2, 9, 3);
    const NEW: Version = Version(2, 61, 0);

    fn programs() -> BTreeMap<String, PathBuf> {
        [("rayward".into(), "/host/program".into())].into()
    }

    fn rayward() -> Image<'static> {
        Image::Program { name: "rayward", path: Path::new("/host/program") }
    }

    #[test]
    fn names_map_to_programs() {
        for (reference, image) in [
            ("rayproject/ray:2.9.3", Image::Ray(OLD)),
            ("mirror.example:5000/rayproject/ray:2.61.0-py311-cpu@sha256:00", Image::Ray(NEW)),
            ("rayproject/ray", Image::Ray(NEW)),
            ("redis", Image::Redis),
            ("library/redis:7.4-alpine", Image::Redis),
            ("registry.example/team/rayward:0.1.0", rayward()),
        ] {
            assert_eq!(
                Image::find(reference, &[NEW, OLD], &programs()).unwrap(),
                image,
                "{reference}"
            );
        }
    }

    #[test]
    fn a_refusal_says_what_there_is_instead() {
        for (reference, expected) in [
            (
                "rayproject/ray:2.52.0",
                "Ray 2.52.0 is not installed in this sandbox, which has [2.61.0]",
            ),
            ("someone/ray:2.61.0", "only for rayproject/ray, redis and rayward"),
            ("redis:missing", "no image has the tag missing"),
        ] {
            let message = format!("{:#}", Image::find(reference, &[NEW], &programs()).unwrap_err());
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn a_command_replaces_the_entrypoint_and_args_follow_it() {
        let words = |text: &str| text.split_whitespace().map(String::from).collect::<Vec<_>>();
        for (image, command, args, expected) in [
            (Image::Redis, "", "", "redis-server"),
            (Image::Redis, "", "--port 7000", "redis-server --port 7000"),
            (Image::Redis, "", "redis-cli ping", "redis-cli ping"),
            (Image::Redis, "sh -c", "true", "sh -c true"),
            (rayward(), "", "run", "rayward run"),
            (Image::Ray(NEW), "", "ray status", "ray status"),
        ] {
            assert_eq!(image.argv(words(command), words(args)), words(expected));
        }
    }
}
