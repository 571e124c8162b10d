#!/usr/bin/env bash
# Rewrites hot-code.ld from the functions that the operator runs for a few clusters. Needs valgrind and nm.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cargo build --locked --release --package rayward-lab
cargo rustc --locked --release --package rayward --bin rayward -- -C strip=none
built=$(realpath "${CARGO_TARGET_DIR:-target}/release")

# The sandbox's helpers are the same program, and are not traced.
cat >"$work/traced" <<END
#!/usr/bin/env bash
[[ \$1 == --leader-election* ]] || exec ${built@Q}/rayward "\$@"
exec valgrind --tool=callgrind --demangle=no --callgrind-out-file=${work@Q}/calls.%p ${built@Q}/rayward "\$@"
END
chmod +x "$work/traced"
"$built/rayward-lab" bench --rayward "$work/traced" --only fleet --tiny --runs 1 --output "$work" >/dev/null
nm --defined-only "$built/rayward" | python3 scripts/hot_code.py "$work"/calls.* >"$work/script"
cp "$work/script" scripts/hot-code.ld
