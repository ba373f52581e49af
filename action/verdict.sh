#!/usr/bin/env bash
# Ends the action with the scan's exit code, whatever became of the upload.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

if [[ $UPLOAD == failure ]]; then
  annotate notice "the upload to code scanning failed, which does not affect this check. It needs 'security-events: write', and GitHub Code Security in a private repository. 'upload-sarif: false' skips it"
fi
case $EXIT_CODE in
  0) ;;
  1)
    echo "mcplatch failed this check. The job summary lists each finding and its fix."
    exit 1
    ;;
  *) fail "the scan could not be completed; the errors above say why" ;;
esac
