#!/usr/bin/env bash
# Times mcplatch beside the tools that its targets name. Needs git, hyperfine, ripgrep, jq and GNU time.
# usage: bench/run.sh [GIT_REPOSITORY…]
# MCPLATCH names a binary to time in place of a fresh `dist` build; WORK keeps the inputs between runs.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
# Outside the checkout, or every input would count as a part of this repository.
work=${WORK:-${TMPDIR:-/tmp}/mcplatch-bench}
if [ -z "${MCPLATCH:-}" ]; then
  (cd "$root" && cargo build --profile dist --config .cargo/static.toml --target host-tuple)
  MCPLATCH=$root/target/$(rustc --print host-tuple)/dist/mcplatch
fi

if [ ! -d "$work/tree" ]; then
  mkdir -p "$work"
  [ -f "$work/history.stream" ] || cargo run --manifest-path "$root/Cargo.toml" --example generate -- "$work"
  git init -q -b main "$work/tree"
  git -C "$work/tree" fast-import --quiet <"$work/history.stream"
  git -C "$work/tree" repack -adfq
  git -C "$work/tree" reset -q --hard
fi

# row NAME TARGET RUNS OURS THEIRS: the median of each command, and their ratio.
# The two take turns for ROUNDS rounds of RUNS, so that a slow spell of the machine falls on both.
row() {
  rm -f "$work"/round-?.json
  for round in $(seq "${ROUNDS:-5}"); do
    hyperfine --shell=none --ignore-failure --warmup $((round == 1)) --runs "$3" --export-json "$work/round-$round.json" \
      "$4" "$5" >/dev/null 2>&1
  done
  jq -rs --arg name "$1" --arg target "$2" '
    def median(side): [.[].results[side].times[]] | sort | .[length / 2 | floor];
    def ms: (. * 10000 | round) / 10;
    [median(0), median(1)] as [$ours, $theirs]
    | "| \($name) | \($ours | ms) | \($theirs | ms) | \(($ours / $theirs * 100 | round) / 100) | \($target) |"' "$work"/round-?.json
}

megabytes() {
  echo $(($(command time -f %M "$MCPLATCH" "$@" 2>&1 >/dev/null | tail -n 1 || true) / 1024))
}

repository() (
  cd "$2"
  row "$1, $(git ls-files | wc -l) files ($(megabytes) MB) / ripgrep" 1.2 8 "$MCPLATCH" \
    "rg --hidden --glob !.git --type json --type toml --type yaml mcpServers"
  row "$1, --diff-base HEAD~1 ($(megabytes --diff-base HEAD~1) MB) / a whole scan" 1.2 8 "$MCPLATCH --diff-base HEAD~1" "$MCPLATCH"
  # A copy of the index takes the staged file, so that the repository stays as it is.
  cp "$(git rev-parse --git-path index)" "$work/index"
  export GIT_INDEX_FILE=$work/index
  git update-index --add --cacheinfo "100644,$(git hash-object -w "$work/small.json"),.cursor/mcp.json"
  row "$1, --staged / git diff --cached" 3 8 "$MCPLATCH --staged" "git diff --cached --name-only"
)

echo "| work / compared with | ms | compared, ms | ratio | target |"
echo "|---|---|---|---|---|"
repository "generated tree" "$work/tree"
for path in "$@"; do repository "$(basename "$path")" "$path"; done
(cd "$work/tree" && row "--history, 5,001 commits / git log --raw" 2 2 "$MCPLATCH --history" "git log --raw")

cd "$work"
scan="$MCPLATCH --no-config"
row "one small config / git --version" 2 100 "$scan small.json" "git --version"
row "10,000 real-sized tools / jq ." 3 1 "$scan real-sized.json" "jq . real-sized.json"
for kind in tools minified servers one-key; do
  row "$kind: 10,000 / 1,000" 12 3 "$scan $kind-10000.json" "$scan $kind-1000.json"
  row "$kind: 100,000 / 10,000" 12 1 "$scan $kind-100000.json" "$scan $kind-10000.json"
done

# The first run fills the cache, and needs the registries.
if $scan --packages --fail-on never packages.json >/dev/null; then
  row "five cached packages / without --packages" "+1 s" 2 "$scan --packages packages.json" "$scan packages.json"
fi

fleet="$MCPLATCH fleet --fail-on never"
for size in 1000 10000; do $fleet "fleet-$size.txt" --json "last-$size.json" >/dev/null; done
ROUNDS=1 row "fleet with a baseline: 10,000 / 1,000" 12 1 "$fleet fleet-10000.txt --baseline last-10000.json" \
  "$fleet fleet-1000.txt --baseline last-1000.json"
