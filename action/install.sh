#!/usr/bin/env bash
# Installs the release that belongs to the action's ref, or builds the action's own source if the ref has none.
# With --no-build it stops short of building, and says where in the cache an earlier build would be.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# Cargo and rustup obey files in the working directory, so the scanned repository must not be it.
cd "$GITHUB_ACTION_PATH"
tag=v$(sed -n '/^version = /{s/^version = "\(.*\)".*/\1/p;q;}' Cargo.toml)

# The runner unpacks an action into _actions/OWNER/NAME/REF. The contexts that say the same name the outer action when
# another composite action uses this one.
repository='' ref=''
unpacked='/_actions/([^/]+/[^/]+)/(.*[^/])'
if [[ $GITHUB_ACTION_PATH != "$GITHUB_WORKSPACE"/* && ${GITHUB_ACTION_PATH//\\//} =~ $unpacked ]]; then
  repository=$GITHUB_SERVER_URL/${BASH_REMATCH[1]} ref=${BASH_REMATCH[2]}
fi
home=$(temp_folder)/mcplatch-$(cksum <<<"$GITHUB_ACTION_PATH" | cut -d ' ' -f 1)
name=mcplatch
if [[ $RUNNER_OS == Windows ]]; then name=mcplatch.exe; fi

case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) target=x86_64-unknown-linux-musl ;;
  Linux-ARM64) target=aarch64-unknown-linux-musl ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64 | Windows-ARM64) target=x86_64-pc-windows-msvc ;;
  *) target= ;;
esac

# An annotated tag's commit is listed last.
commit_of() {
  GIT_TERMINAL_PROMPT=0 git ls-remote "$repository" "refs/heads/$1" "refs/tags/$1" "refs/tags/$1^{}" 2>/dev/null |
    tail -n 1 | cut -f 1
}

# A commit after a release carries the same version number, so the number alone does not tell.
ref_is_released() {
  local released
  [[ -n $repository && -n $target ]] || return 1
  [[ $ref != "$tag" ]] || return 0
  released=$(commit_of "$tag") && [[ -n $released ]] || return 1
  [[ $ref == "$released" || $(commit_of "$ref") == "$released" ]]
}

download() {
  curl --fail --silent --show-error --location --proto-redir =https --retry 3 --connect-timeout 20 --max-time 300 \
    "$repository/releases/download/$tag/$1" >"$home/$1"
}

sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)

sha256() { "${sum[@]}" | cut -d ' ' -f 1; }

unpack() {
  local expected
  expected=$(awk -v file="$1" '$2 == file { print $1 }' "$home/SHA256SUMS")
  [[ -n $expected && $(sha256 <"$home/$1") == "$expected" ]] ||
    fail "$1 of release $tag does not match its checksum, so it was not run"
  (cd "$home/bin" && tar -xzf "../$1" "$name")
}

# A branch's name says nothing of its content, and a build runs only with its own C library.
source_digest() {
  {
    getconf GNU_LIBC_VERSION 2>/dev/null || true
    find Cargo.toml Cargo.lock src -type f -print0 | LC_ALL=C sort -z | xargs -0 "${sum[@]}"
  } | sha256
}

# A pull request's own run writes to a cache that only it reads. Other events that a pull request or a comment can
# start write to the default branch's, which every branch reads.
may_save() {
  case $GITHUB_EVENT_NAME:$GITHUB_REF in
    push:* | schedule:* | workflow_dispatch:* | pull_request:refs/pull/*) return 0 ;;
    *) return 1 ;;
  esac
}

build() {
  command -v cargo >/dev/null ||
    fail "no release could be used for this ref and runner, and building needs Rust: use a release's tag or commit, or install Rust first"
  echo "No release could be used for this ref and runner. Building from source, which takes a few minutes."
  cargo install --locked --quiet --path . --root "$home" --target-dir "$home/target"
  if [[ -n $cache ]] && may_save; then
    mkdir -p "$cache"
    cp "$home/bin/$name" "$cache/$name"
    output save true
  fi
}

cache=${CACHE_FOLDER:-}
if [[ ! -x $home/bin/$name ]]; then
  mkdir -p "$home/bin"
  archive=mcplatch-$target.tar.gz
  if [[ -z $cache ]] && ref_is_released && download SHA256SUMS && download "$archive"; then
    unpack "$archive"
  elif [[ ${1:-} == --no-build ]]; then
    key=mcplatch-$RUNNER_OS-$RUNNER_ARCH-$(source_digest)
    output key "$key"
    output folder "$(temp_folder)/$key"
    output cache true
    exit 0
  elif [[ -n $cache ]] && "$cache/$name" --version >/dev/null 2>&1; then
    echo "Using the binary that an earlier run built from the same source."
    cp "$cache/$name" "$home/bin/$name"
  else
    build
  fi
  echo "$home/bin" >>"$GITHUB_PATH"
fi
if [[ ${1:-} != --no-build ]]; then "$home/bin/$name" --version; fi
output binary "$home/bin/$name"
