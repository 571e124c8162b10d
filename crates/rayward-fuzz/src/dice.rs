//! Choices that are read from bytes, so that a fuzzer can steer them.

/// Fragments that tend to break parsers.
const SPLINTERS: &[&str] = &[
    "0",
    "-1",
    "99999999999999999999",
    "9223372036854775807",
    "2147483647",
    "1e999",
    ".",
    "é",
    "\u{0}",
    " ",
    "\n",
    "\r\n",
    "\\",
    "\"",
    "'",
    "null",
    "[",
    "{",
    ":",
    "9999",
    "-9999",
];

/// A source of choices. Once the bytes run out, each choice is the first.
pub(crate) struct Dice<'a>(std::slice::Iter<'a, u8>);

impl<'a> Dice<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes.iter())
    }

    pub(crate) fn below(&mut self, end: usize) -> usize {
        let bytes = self.0.by_ref().take(if end > 64 { 2 } else { 1 });
        bytes.fold(0, |sum, byte| sum * 256 + usize::from(*byte)) % end.max(1)
    }

    pub(crate) fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == chances - 1
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Makes a few small edits, some of which take a piece of one of the `donors`.
    pub(crate) fn mutate(&mut self, text: &str, donors: &[&str]) -> Vec<u8> {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..self.pick(&[1, 1, 1, 2, 3, 6]) {
            let start = self.below(bytes.len() + 1);
            let end = bytes.len().min(start + self.pick(&[0, 0, 1, 1, 4, 20]));
            let piece = match self.below(4) {
                0 => Vec::new(),
                1 => self.pick(SPLINTERS).into(),
                2 => self.0.next().into_iter().copied().collect(),
                _ => {
                    let donor = self.pick(donors).as_bytes();
                    donor[self.below(donor.len())..]
                        .iter()
                        .copied()
                        .take(1 + self.below(12))
                        .collect()
                }
            };
            bytes.splice(start..end, piece);
        }
        bytes
    }
}
