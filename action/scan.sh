#!/usr/bin/env bash
# One scan writes the annotations, summary, SARIF and outputs. Its exit code waits until they are uploaded.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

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

# A merge queue's ref can be gone before the upload arrives.
upload=false
if is_true upload-sarif "$INPUT_UPLOAD_SARIF" && [[ $GITHUB_REF != refs/heads/gh-readonly-queue/* ]]; then upload=true; fi

read_paths
code=0
"$MCPLATCH" scan "${arguments[@]}" -- "${paths[@]}" || code=$?
output exit-code "$code"
if [[ -s $sarif ]]; then
  output sarif-file "$sarif"
  output upload "$upload"
fi
