//! Kubernetes' rules for the characters of names and labels.

const MAX_LABEL: usize = 63;
const MAX_SUBDOMAIN: usize = 253;

/// Starts and ends with an `edge` character, with only those and `inner` ones between.
fn is_word(text: &str, edge: fn(char) -> bool, inner: &str) -> bool {
    text.starts_with(edge)
        && text.ends_with(edge)
        && text.chars().all(|c| edge(c) || inner.contains(c))
}

pub(super) fn is_dns_word(text: &str) -> bool {
    is_word(text, |c| c.is_ascii_lowercase() || c.is_ascii_digit(), "-")
}

/// The length is left to the caller, whose limit is tighter.
pub(super) fn is_dns_1035_label(text: &str) -> bool {
    is_dns_word(text) && text.starts_with(|c: char| c.is_ascii_lowercase())
}

pub(super) fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= MAX_SUBDOMAIN && text.split('.').all(is_dns_word)
}

pub(super) fn is_label_value(text: &str) -> bool {
    text.is_empty()
        || text.len() <= MAX_LABEL && is_word(text, |c| c.is_ascii_alphanumeric(), "-_.")
}

pub(super) fn is_label_key(text: &str) -> bool {
    let (prefix, name) =
        text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_dns_subdomain) && !name.is_empty() && is_label_value(name)
}
