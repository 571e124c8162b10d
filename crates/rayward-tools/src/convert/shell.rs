//! Splits shell text into statements and words, and keeps each exactly as it was typed. `shlex`
//! takes the quotes off, and with them the difference between `$X` and `'$X'`.

/// A statement is what stands between two of `;`, `&&` and a new line.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Statement<'a> {
    /// This is the whole statement, as it was typed.
    pub text: &'a str,
    /// These are its words, up to any redirection, pipe or `&`.
    pub words: Vec<&'a str>,
    /// Whether it holds `||`.
    pub(super) has_alternative: bool,
}

/// Splits a line into statements, or gives `None` if a quote or a bracket is left open.
pub fn statements(line: &str) -> Option<Vec<Statement<'_>>> {
    let (mut all, mut current) = (Vec::new(), Statement::default());
    let (mut start, mut at, mut is_redirected) = (0, 0, false);
    loop {
        let rest = &line[at..];
        let separator = ["&&", ";", "\n"].into_iter().find(|it| rest.starts_with(it)).map(str::len);
        let comment = rest.starts_with('#').then(|| rest.find('\n').unwrap_or(rest.len()));
        if let Some(length) = separator.or(comment).or(rest.is_empty().then_some(0)) {
            current.text = line[start..at].trim();
            all.extend(Some(std::mem::take(&mut current)).filter(|it| !it.text.is_empty()));
            if rest.is_empty() {
                return Some(all);
            }
            (start, at, is_redirected) = (at + length, at + length, false);
        } else if rest.starts_with("\\\n") {
            at += 2;
        } else if rest.starts_with([' ', '\t', '\r']) {
            at += 1;
        } else if rest.starts_with(['<', '>', '|', '&']) {
            current.has_alternative |= rest.starts_with("||");
            (at, is_redirected) = (at + 1, true);
        } else {
            let (word, after) = rest.split_at(word_length(rest)?);
            let is_descriptor =
                after.starts_with(['<', '>']) && word.bytes().all(|it| it.is_ascii_digit());
            if !is_redirected && !is_descriptor {
                current.words.push(word);
            }
            at += word.len();
        }
    }
}

fn word_length(text: &str) -> Option<usize> {
    // The characters that would close what is open.
    let mut open = Vec::new();
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        match (open.last().copied(), character) {
            (Some(closer), _) if closer == character => drop(open.pop()),
            (Some('\''), _) => {}
            (_, '\\') => drop(characters.next()),
            (_, '$') => match characters.next_if(|(_, next)| matches!(next, '(' | '{')) {
                Some((_, '(')) => open.push(')'),
                Some(_) => open.push('}'),
                None => {}
            },
            (_, '`') => open.push('`'),
            (Some('"'), _) => {}
            (_, '"' | '\'') => open.push(character),
            (_, '(') => open.push(')'),
            (None, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '<' | '>') => return Some(at),
            _ => {}
        }
    }
    open.is_empty().then_some(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_keep_their_quotes_and_lose_their_redirections() {
        let line = "ulimit -n 65536; A=1 ray start \\\n --r='{\"a b\": 1}' --ip \"$(hostname -i | cut -d' ' -f1)\" 2>&1 | tee log && é # it's\nlast &";
        let words: Vec<_> =
            statements(line).unwrap().into_iter().map(|it| it.words.join("·")).collect();
        let start = "A=1·ray·start·--r='{\"a b\": 1}'·--ip·\"$(hostname -i | cut -d' ' -f1)\"";
        assert_eq!(words, ["ulimit·-n·65536", start, "é", "last"]);
    }

    #[test]
    fn any_short_text_is_split_or_refused() {
        assert_eq!(["echo 'a", "echo $(a", "echo \"`\""].map(statements), [None, None, None]);
        let alphabet = ['é', ' ', '\\', '\n', '$', '(', ')', '"', '\'', '&', '#', '>'];
        for number in 0..alphabet.len().pow(4) {
            let line: String = (0..4)
                .map(|place| alphabet[number / alphabet.len().pow(place) % alphabet.len()])
                .collect();
            let mut words = statements(&line).into_iter().flatten().flat_map(|it| it.words);
            assert!(words.all(|word| !word.is_empty()), "{line:?}");
        }
    }
}
