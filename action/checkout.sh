# shellcheck shell=bash
# Finds the checkout that is scanned. Sets `paths`, `folder`, and `root` and `head`, which are empty outside git.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

read_paths() {
  local line
  paths=()
  while read -r line; do
    if [[ -n $line ]]; then paths+=("$line"); fi
  done <<<"${INPUT_PATH//$'\r'/}"
  if [[ ${#paths[@]} -eq 0 ]]; then paths=(.); fi
}

# In a container job the checkout belongs to another user. Git before 2.38 takes `safe.directory` only from a global
# file, and at first knew no `*`. The file made here includes the one whose place it takes.
trust_checkout() {
  local above
  git_home=$(mktemp -d "$(temp_folder)/mcplatch-git.XXXXXX")
  mkdir "$git_home/git"
  set_global include.path "${GIT_CONFIG_GLOBAL:-${XDG_CONFIG_HOME:-${HOME:-}/.config}/git/config}"
  set_global safe.directory '*'
  above=$(cd -- "$folder" && pwd -P)
  while [[ $above == */* ]]; do
    set_global safe.directory "$above"
    above=${above%/*}
  done
}

set_global() { (cd "$git_home" && command git config --file git/config --add "$1" "$2"); }

git() {
  env XDG_CONFIG_HOME="$git_home" ${GIT_CONFIG_GLOBAL:+"GIT_CONFIG_GLOBAL=$git_home/git/config"} GIT_TERMINAL_PROMPT=0 \
    git -c 'safe.directory=*' "$@"
}

read_paths
folder=${paths[0]}
if [[ ! -d $folder ]]; then folder=$(dirname -- "$folder"); fi
root='' head=''
if [[ -d $folder && -n $(type -P git) ]]; then
  trust_checkout
  root=$(git -C "$folder" rev-parse --show-toplevel 2>/dev/null) || root=
  # shellcheck disable=SC2034 # the steps read it
  if [[ -n $root ]]; then head=$(git -C "$root" rev-parse --quiet --verify HEAD) || head=; fi
fi
