//! Makes text from a cluster or a file safe for a terminal or a shell.

use std::fmt::Write as _;

/// Returns untrusted text with all that is invisible or controls a terminal spelled out.
pub fn safe(text: &str) -> String {
    let shown = |it: char| match it {
        '"' | '\'' => it.to_string(),
        _ => it.escape_debug().to_string(),
    };
    text.chars().map(shown).collect()
}

/// Quotes text as one word of a shell, in printable characters. `shlex` would let control codes through.
pub fn quote(word: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_./:=,@".contains(it);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.to_owned();
    }
    // The usual `'\''` would end the word once its backslash is doubled, as in a JSON record.
    if safe(word) == word && !word.contains('\'') {
        return format!("'{word}'");
    }
    let mut quoted = "$'".to_owned();
    for byte in word.bytes() {
        if is_plain(byte.into()) {
            quoted.push(byte.into());
        } else {
            // Writing to a String cannot fail.
            let _ = write!(quoted, "\\{byte:03o}");
        }
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use serde_json::json;

    use super::*;

    const ODD: &str = "é's $HOME\x1b[2J\u{9b}\u{202e}\n7";

    #[test]
    fn a_shell_reads_each_quoted_word_back() {
        for word in [
            "plain/name",
            "",
            "two words",
            "it's",
            "$HOME",
            "*",
            "a\\b",
            "{\"a\":\"!b\"}",
            "~",
            ODD,
        ] {
            let quoted = quote(word);
            assert!(!quoted.contains(char::is_control), "{quoted:?}");
            let echo =
                Command::new("bash").args(["-c", &format!("printf '[%s]' {quoted}")]).output();
            assert_eq!(String::from_utf8(echo.unwrap().stdout).unwrap(), format!("[{word}]"));
        }
    }

    #[test]
    fn a_word_that_is_pasted_from_json_is_still_one_word() {
        let stored = json!(quote("it's; echo more #")).to_string();
        let script = format!("set -- {}; echo $#", stored.trim_matches('"'));
        assert_eq!(Command::new("bash").args(["-c", &script]).output().unwrap().stdout, b"1\n");
    }
}
