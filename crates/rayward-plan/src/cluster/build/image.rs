//! Reads Ray's version from an image's name.

use rayward_api::RayVersion;
use serde_json::Value;

/// The release of Ray that a container's image tag names, if it names one.
///
/// Teams tag their own images with Ray's version, but also with dates and their own releases. So
/// only a 2.x counts, unless the image is called `ray` or `ray-*`.
pub fn tagged_version(container: &Value) -> Option<RayVersion> {
    let without_digest = container["image"].as_str()?.split('@').next()?;
    let (name, tag) = without_digest.rsplit('/').next()?.split_once(':')?;
    let version = tag.parse().ok()?;
    let is_ray_2 = (RayVersion::new(2, 0, 0)..RayVersion::new(3, 0, 0)).contains(&version);
    (is_ray_2 || name == "ray" || name.starts_with("ray-")).then_some(version)
}
