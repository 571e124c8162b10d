//! Makes a program's output fit for a status or an event, which more people can read than a log.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::Regex;

const LONGEST_LINE: usize = 400;
/// Only this many bytes at the end of an output are searched.
const SEARCHED_BYTES: usize = 8 << 10;

static COLOURS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-?]*[ -/]*[@-~]"));
static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(Error|Exception)\b(:|$)|[Cc]heck failed|^(?i:error|fatal|panic)\b")
});
/// A line of the stack trace that Ray's C++ prints.
static NATIVE_FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[0x[0-9a-f]+\]|::\S*\(\)$"));
/// A credential after its name, or in a URL. The first group is kept.
static CREDENTIALS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let (name, value) =
        ("(?:passw(?:or)?d|secret|token|credential|[_-]key|apikey)", r#"(?:'[^']*'|"[^"]*"|\S+)"#);
    [
        pattern(&format!(r#"(?i)({name}[\w-]*['"]?\s*[=:]\s*){value}"#)),
        pattern(&format!(r#"(?i)((?:--[\w-]*{name}[\w-]*['",]*|bearer)\s+){value}"#)),
        pattern(r"(://)[^/\s]*@"),
    ]
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Removes the codes that colour text on a terminal.
pub fn without_colours(text: &str) -> Cow<'_, str> {
    COLOURS.replace_all(text, "")
}

/// Replaces whatever is labelled as a credential.
pub fn redacted(text: &str) -> String {
    let hide = |text: String, it: &Regex| it.replace_all(&text, "${1}<redacted>").into_owned();
    CREDENTIALS.iter().fold(text.to_owned(), hide)
}

/// Returns the last line that names an error, or else the last line, with credentials redacted.
pub fn last_error_line(output: &str) -> Option<String> {
    let start = output.ceil_char_boundary(output.len().saturating_sub(SEARCHED_BYTES));
    let text = without_colours(&output[start..]);
    let is_telling = |line: &&str| !line.is_empty() && !NATIVE_FRAME.is_match(line);
    let lines = || text.lines().rev().map(str::trim).filter(is_telling);
    // Before a stack trace with no error in it, there is at most the end of a line that was cut.
    let last = || lines().next().filter(|_| !text.lines().any(|line| NATIVE_FRAME.is_match(line)));
    let line = lines().find(|line| ERROR.is_match(line)).or_else(last)?;
    let line = redacted(line).replace(char::is_control, " ");
    Some(line[..line.floor_char_boundary(LONGEST_LINE)].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_that_names_the_error_is_chosen() {
        for (output, line) in [
            (
                "Traceback:\n  File \"x\"\n\x1b[31mKeyError: 'a'\x1b[0m\nbye\n",
                Some("KeyError: 'a'"),
            ),
            ("starting\nkilled\n\n", Some("killed")),
            ("rameDefault\npython(+0x2a2f21) [0x55e395638f21]\n", None),
        ] {
            assert_eq!(last_error_line(output).as_deref(), line);
        }
    }

    #[test]
    fn labelled_credentials_are_redacted() {
        for text in [
            "ray start --redis-password=hunter2 --head",
            "['gcs', '--redis-password', 'hunter2']",
            "{'HF_TOKEN': 'a hunter2'}",
            "AWS_SECRET_ACCESS_KEY = hunter2",
            "Authorization: Bearer hunter2",
            "cannot reach redis://me:hunter2@redis:6379/0",
        ] {
            assert!(!redacted(text).contains("hunter2"), "{}", redacted(text));
        }
        let harmless = "KeyError: 'a'; secret \"db\" not found; no token was found";
        assert_eq!(redacted(harmless), harmless);
    }
}
