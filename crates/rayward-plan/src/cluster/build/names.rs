//! The names of a cluster's children. Tools find them by these names, so the cuts are KubeRay's.

const MAX_STEM: usize = 50;

/// What a Route's name and namespace may take together before the name is cut. OpenShift joins
/// the two into one DNS label.
const ROUTE_ROOM: usize = 51;

/// The start of a pod's name: the first 50 bytes of `text`, made fit for a DNS subdomain.
///
/// A group's name need only be a label value, so it may hold capitals, underscores, and dots
/// where a subdomain allows none.
pub(super) fn pod_stem(text: &str) -> String {
    let bytes = &text.as_bytes()[..text.len().min(MAX_STEM)];
    let is_alphanumeric =
        |at: Option<usize>| at.and_then(|at| bytes.get(at)).is_some_and(u8::is_ascii_alphanumeric);
    let fit = |(at, byte): (usize, &u8)| match byte {
        b'.' if is_alphanumeric(at.checked_sub(1)) && is_alphanumeric(Some(at + 1)) => '.',
        _ if byte.is_ascii_alphanumeric() => char::from(byte.to_ascii_lowercase()),
        _ => '-',
    };
    bytes.iter().enumerate().map(fit).collect()
}

/// The last 50 bytes of `text`, starting with a letter.
pub(super) fn shortened(text: &str) -> String {
    let mut tail = text[text.ceil_char_boundary(text.len().saturating_sub(MAX_STEM))..].chars();
    let first = tail.next().map(|first| if first.is_alphabetic() { first } else { 'r' });
    first.into_iter().chain(tail).collect()
}

pub(super) fn route(cluster: &str, namespace: &str) -> String {
    let whole = format!("{cluster}-head-route");
    match ROUTE_ROOM.saturating_sub(namespace.len()) {
        0 => shortened(&whole),
        room => shortened(whole[..whole.floor_char_boundary(room)].trim_end_matches('-')),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pod_stems_are_subdomains() {
        let long = "a".repeat(49);
        for (text, expected) in [
            ("demo-small", "demo-small".to_owned()),
            ("demo-GPU_Large", "demo-gpu-large".to_owned()),
            ("demo-g5.xlarge", "demo-g5.xlarge".to_owned()),
            ("demo-a..b-.c._d", "demo-a--b--c--d".to_owned()),
            (&format!("{long}bc"), format!("{long}b")),
            (&format!("{long}.c"), format!("{long}-")),
        ] {
            assert_eq!(pod_stem(text), expected);
        }
    }

    #[test]
    fn shortened_names_keep_their_end_and_start_with_a_letter() {
        let tail = "z".repeat(49);
        for (text, expected) in [
            ("demo".to_owned(), "demo".to_owned()),
            (format!("abc{tail}"), format!("c{tail}")),
            (format!("ab-{tail}"), format!("r{tail}")),
            (format!("ab7{tail}"), format!("r{tail}")),
            (String::new(), String::new()),
        ] {
            assert_eq!(shortened(&text), expected);
        }
    }

    #[test]
    fn route_names_make_room_for_the_namespace() {
        for (namespace_length, expected) in [
            (2, "demo-head-route"),
            (40, "demo-head-r"),
            (41, "demo-head"),
            (55, "demo-head-route"),
        ] {
            assert_eq!(route("demo", &"n".repeat(namespace_length)), expected);
        }
    }
}
