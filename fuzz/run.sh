#!/usr/bin/env bash
# Runs fuzz targets one after another, starting from the fixtures. Needs cargo-fuzz.
# usage: fuzz/run.sh [SECONDS_EACH [TARGET…]]
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-300}
targets=${*:2}
for target in ${targets:-$(cargo fuzz list)}; do
  case $target in
    har | sse) seeds=fixtures/traffic ;;
    source | script) seeds=fixtures/source ;;
    archive)
      seeds=fuzz/corpus/packed
      mkdir -p $seeds
      tar -czf $seeds/demo.tgz -C fixtures demo
      git archive --format=zip -0 -o $seeds/python.zip HEAD:fixtures/source/python
      ;;
    capture) seeds=fixtures/demo/captures ;;
    *) seeds=fixtures/demo ;;
  esac
  mkdir -p "fuzz/corpus/$target"
  # The crate has no unsafe code for a sanitizer to check, and without one stable Rust will do.
  cargo fuzz run --sanitizer none --codegen-units 16 "$target" "fuzz/corpus/$target" "$seeds" fuzz/seeds -- \
    -dict=fuzz/words.dict -max_total_time="$seconds" -timeout=10 -print_final_stats=1
done
