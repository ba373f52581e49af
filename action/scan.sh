#!/usr/bin/env bash
# One scan writes the annotations, summary, SARIF and outputs. Its exit code waits until they are uploaded.
# shellcheck source=action/checkout.sh
source "$GITHUB_ACTION_PATH/action/checkout.sh"

is_true() {
  case $2 in
    true | True | TRUE) return 0 ;;
    false | False | FALSE | '') return 1 ;;
    *) fail "$1 must be true or false" ;;
  esac
}

sarif=$(mktemp -d "$(temp_folder)/mcplatch.XXXXXX")/mcplatch.sarif
arguments=(--format=github "--sarif=$sarif" "--summary=$GITHUB_STEP_SUMMARY" "--outputs=$GITHUB_OUTPUT")
if [[ -n $BASE ]]; then arguments+=("--diff-base=$BASE"); fi
if [[ -n $INPUT_FAIL_ON ]]; then arguments+=("--fail-on=$INPUT_FAIL_ON"); fi
if [[ -n $INPUT_CONFIG ]]; then arguments+=("--config=$INPUT_CONFIG"); fi
if is_true source "$INPUT_SOURCE"; then arguments+=(--source); fi
if is_true packages "${INPUT_PACKAGES:-}"; then arguments+=(--packages); fi

# A download is named by its digest, so the names say what the cache holds.
cache=$(temp_folder)/mcplatch-cache
downloads() { find "$cache" -type f 2>/dev/null | LC_ALL=C sort | cksum | tr ' ' - || true; }
held=$(downloads)

# Code scanning files an upload under the event's ref, and closes the alerts there that the upload lacks.
why_not_upload() {
  if [[ $GITHUB_REF == refs/heads/gh-readonly-queue/* ]]; then
    echo "a merge queue's ref can be gone before it arrives"
  elif [[ $GITHUB_EVENT_NAME == pull_request_target ]]; then
    echo "under pull_request_target it would be filed under the default branch"
  elif [[ $GITHUB_REF != refs/pull/* && -n $head && $head != "${GITHUB_SHA:-$head}" ]]; then
    echo "the checkout is not the event's commit, so it would be filed under another branch"
  elif grep -q '^ *"executionSuccessful": false' "$sarif"; then
    echo "the scan could read nothing"
  fi
}

upload=false
if is_true upload-sarif "$INPUT_UPLOAD_SARIF"; then upload=true; fi

code=0
XDG_CACHE_HOME=$cache "$MCPLATCH" scan "${arguments[@]}" -- "${paths[@]}" || code=$?
output exit-code "$code"
if [[ $(downloads) != "$held" ]]; then
  output downloaded true
  output downloads-key "mcplatch-packages-$(downloads)"
fi
if [[ -s $sarif ]]; then
  output sarif-file "$sarif"
  reason=$(why_not_upload)
  if [[ $upload == true && -n $reason ]]; then
    echo "There is no upload to code scanning: $reason."
    upload=false
  fi
  output upload "$upload"
fi
