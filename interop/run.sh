#!/usr/bin/env bash
# Checks `capture`, `replay` and `serve` against the official TypeScript and Python SDKs, and a HAR from Chromium.
#
#   interop/run.sh path/to/mcplatch
#
# Needs Node 20, Python 3.10 and Chromium (CHROMIUM names another binary). Installs only into a temporary folder.
set -euo pipefail

binary=$(realpath "${1:?usage: interop/run.sh path/to/mcplatch}")
browser=$(command -v "${CHROMIUM:-chromium}") || { echo "Chromium was not found; set CHROMIUM" >&2; exit 2; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cp -R "$(dirname "$0")/tests/." "$work"
cd "$work"
npm install --silent --no-audit --no-fund --ignore-scripts --prefix . \
  @modelcontextprotocol/sdk@1.32.3 @modelcontextprotocol/server@2.6.0 @modelcontextprotocol/client@2.6.0 \
  @modelcontextprotocol/node@2.1.2 playwright-core@1.66.1 zod@4.6.7
python3 -m venv venv
venv/bin/pip install --quiet --disable-pip-version-check mcp==2.4.1

MCPLATCH=$binary CHROMIUM=$browser node --test --test-concurrency=1 --test-reporter=spec ./*.test.mjs
