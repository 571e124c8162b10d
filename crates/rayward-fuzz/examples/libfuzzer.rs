//! Hands libFuzzer's inputs to the target that `TARGET` names. `scripts/fuzz.sh` builds and runs it.
#![no_main]

libfuzzer_sys::fuzz_target!(init: rayward_fuzz::sow(), |input: &[u8]| rayward_fuzz::run(input));
