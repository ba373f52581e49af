#!/usr/bin/env bash
# Packs a binary into the release archive that the action downloads.
#
#   .github/package.sh TARGET BINARY FOLDER
set -euo pipefail

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
cp "$2" "$(dirname "$0")/../LICENSE" "$staging"
mkdir -p "$3"
(cd "$staging" && tar -cf - -- *) | gzip >"$3/mcplatch-$1.tar.gz"
