# shellcheck shell=bash
# What the action's steps share. They also run under macOS's bash 3.2 and Git Bash.
set -euo pipefail

# A message never quotes an input, since a line break in one would start a workflow command.
annotate() { echo "::$1 title=mcplatch::$2"; }

fail() {
  annotate error "$1"
  exit 2
}

output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }

# Bash and Windows programs both understand D:/a/_temp.
temp_folder() { echo "${RUNNER_TEMP//\\//}"; }
