#!/usr/bin/env bash
# Finds the commit to compare with, and fetches what the checkout lacks of it and of the commits since.
# shellcheck source=action/checkout.sh
source "$GITHUB_ACTION_PATH/action/checkout.sh"

commit() { git rev-parse --quiet --verify "$1^{commit}"; }

is_shallow() { [[ $(git rev-parse --is-shallow-repository) == true ]]; }

# The token goes only to the job's own server, and is neither stored nor put on a command line.
fetch() {
  # shellcheck disable=SC2016 # git's own shell expands it
  local helper='!answer() { echo username=x-access-token; echo "password=$INPUT_TOKEN"; }; answer'
  git -c credential.helper= -c "credential.$GITHUB_SERVER_URL.helper=$helper" \
    -c gc.auto=0 -c maintenance.auto=false fetch --quiet --no-tags --no-recurse-submodules "$@"
}

# Each call asks for more history than the last, and never for less than the checkout has.
fetch_deeper() {
  local limit=
  depth=$((depth * 4 + 12))
  if is_shallow; then
    # Only a remote that is shallow itself leads to git's greatest depth.
    [[ $depth -lt 2147483647 ]] || return 1
    limit=--depth=$depth
  fi
  fetch ${limit:+"$limit"} origin "$@" || { sleep 1 && fetch ${limit:+"$limit"} origin "$@"; }
}

# Whether the shallow clone's edge hides the merge base or some of the change's commits, or makes some of the base's
# commits look like the change's. It does neither once all of it is older than the change.
range_is_cut() {
  local edge oldest
  is_shallow || return 1
  git merge-base "$base" HEAD >/dev/null || return 0
  edge=$(git rev-list --timestamp --max-parents=0 "$base" HEAD | grep -F -f "$(git rev-parse --git-path shallow)" |
    sort -n | tail -n 1)
  oldest=$(git rev-list --timestamp "$base..HEAD" | sort -rn | tail -n 1)
  [[ -n $edge && -n $oldest && ${edge% *} -ge ${oldest% *} ]]
}

# A partial clone, which a sparse checkout is too, has commits without their files.
fetch_missing_files() {
  local missing
  [[ $(git config --get remote.origin.promisor) == true ]] || return 0
  for _ in folders files; do
    missing=$({ git merge-base "$base" HEAD && git rev-list --boundary "$base..HEAD"; } | tr -d - |
      git rev-list --objects --no-walk --missing=print --stdin | sed -n 's/^?//p')
    [[ -n $missing ]] || return 0
    # Told which commits are here, the server would leave their files out.
    GIT_CONFIG_PARAMETERS="'fetch.negotiationAlgorithm=noop'" \
      fetch --filter=blob:none --stdin origin <<<"$missing" || return 1
  done
}

# Sets `base` to a revision's commit, with all that a scan reads between it and HEAD.
reach() {
  if [[ $1 == HEAD[~^]* ]]; then
    until base=$(commit "$1"); do
      is_shallow && fetch_deeper "$head" || return 1
    done
  elif ! base=$(commit "$1"); then
    fetch_deeper "${1#origin/}" "$head" && base=$(commit FETCH_HEAD) || return 1
  fi
  while range_is_cut; do
    fetch_deeper "$base" "$head" || return 1
  done
  git merge-base "$base" HEAD >/dev/null && fetch_missing_files
}

require() {
  reach "$1" ||
    fail "cannot fetch the base commit and its history up to HEAD: check diff-base, give the job 'contents: read', or check out with 'fetch-depth: 0'"
}

# A shallow clone's edge hides them from every other command.
parents() { git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | tr '\n' ' '; }

holds() {
  [[ -n $1 ]] || return 1
  [[ $1 == "$head" || $(parents) == *"$1 "* ]] || git merge-base --is-ancestor "$1" HEAD 2>/dev/null
}

# Under pull_request_target the event's own commit is the default branch's.
holds_change() {
  holds "$PULL_HEAD" || { [[ $GITHUB_EVENT_NAME != pull_request_target ]] && holds "${GITHUB_SHA:-}"; }
}

is_other_repository() {
  local origin
  origin=$(git config --get remote.origin.url) && [[ -n ${GITHUB_REPOSITORY:-} ]] || return 1
  ! grep -qiF -e "/$GITHUB_REPOSITORY " -e ":$GITHUB_REPOSITORY " <<<"${origin%.git} "
}

# A checkout of another branch would pass a pull request that the scan never saw.
require_change() {
  if [[ -z $root ]]; then
    [[ $GITHUB_EVENT_NAME != pull_request_target ]]
  else
    holds_change || { [[ $mode == none || $mode == ref ]] && is_other_repository; } ||
      { is_shallow && fetch_deeper "$head" && holds_change; }
  fi || fail "the checkout does not hold the pull request, so a scan would pass without seeing it: run on pull_request, and give actions/checkout no 'ref'"
}

# The test merge's first parent is the target branch as it was merged; the event's base can be older.
of_pull_request() {
  local both
  both=$(parents)
  if [[ $both == *" $PULL_HEAD " ]]; then require "${both%% *}"; else require "$PULL_BASE"; fi
}

# A working branch is compared with the default one, or a second push would pass what the first one added.
of_push() {
  local is_default=false
  if [[ $GITHUB_REF == "refs/heads/$DEFAULT_BRANCH" ]]; then is_default=true; fi
  if [[ ($is_default == true || ${GITHUB_REF_PROTECTED:-} == true) && $PUSH_BEFORE == *[1-9a-f]* ]] && reach "$PUSH_BEFORE"; then
    return
  fi
  if [[ $is_default == true ]] || ! reach "origin/$DEFAULT_BRANCH"; then
    base=
    annotate notice "this push has no earlier commit to compare with, so every finding counts"
  fi
}

if [[ -d $folder && -z $(ls -A -- "$folder") ]]; then fail "there is nothing to scan: run actions/checkout first"; fi
output root "${root:-$GITHUB_WORKSPACE}"

case ${INPUT_DIFF_BASE:-auto}:$GITHUB_EVENT_NAME in
  auto:pull_request* | auto:merge_group | auto:push) mode=$GITHUB_EVENT_NAME ;;
  auto:* | none:*) mode=none ;;
  *) mode=ref ;;
esac
[[ -n $root || $mode == none ]] ||
  fail "finding the base commit needs git and a checkout made with it: install git before actions/checkout, or set 'diff-base: none'"

depth=1
if [[ -n $root ]]; then
  cd "$root"
  if is_shallow; then depth=$(git rev-list --count HEAD); fi
fi
if [[ $GITHUB_EVENT_NAME == pull_request* || ($GITHUB_EVENT_NAME == merge_group && -n ${GITHUB_SHA:-}) ]]; then require_change; fi
case $mode in
  none)
    echo "There is no base commit, so every finding counts."
    exit 0
    ;;
  pull_request*) of_pull_request ;;
  merge_group) require "$QUEUE_BASE" ;;
  push) of_push ;;
  ref)
    [[ $INPUT_DIFF_BASE != [-+]* && $INPUT_DIFF_BASE != *[[:space:]:*]* ]] ||
      fail "diff-base must be auto, none, or a branch, tag or commit"
    require "$INPUT_DIFF_BASE"
    ;;
esac
if [[ -n $base ]]; then echo "Only what is new since $base can fail."; fi
output commit "$base"
