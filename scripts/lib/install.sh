# shellcheck shell=bash
# Finds or installs what the scripts need. Each function is silent when nothing is missing.

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/gpuspan

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

apt_get() {
  local sudo=()
  if ((EUID != 0)); then
    have sudo || fail "there is no sudo here. As root, run: apt-get $*"
    sudo=(sudo)
  fi
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@" >/dev/null
}

refresh_apt() {
  [[ -n ${apt_refreshed:-} ]] || apt_get update || say "Going on with the old package lists"
  apt_refreshed=1
}

# need_packages [PROGRAM:]PACKAGE...
# Installs Debian packages. One with a PROGRAM is left out if that is on the PATH, from any source.
need_packages() {
  local entry missing=()
  for entry; do
    if [[ $entry == *:* ]]; then
      have "${entry%%:*}" || missing+=("${entry#*:}")
    elif [[ $(dpkg-query -W -f '${db:Status-Status}' "$entry" 2>/dev/null) != installed* ]]; then
      missing+=("$entry")
    fi
  done
  ((${#missing[@]})) || return 0
  have apt-get || fail "apt is not here. Install your system's equivalents of: ${missing[*]}"
  say "Installing with apt: ${missing[*]}"
  refresh_apt
  apt_get install -y --no-install-recommends "${missing[@]}"
}

# need_conda_environment NAME PACKAGE...
# Makes $CACHE/NAME from conda-forge, and makes it again when the list of packages changes.
need_conda_environment() {
  local prefix=$CACHE/$1 conda
  shift
  [[ $(cat "$prefix/.gpuspan-packages" 2>/dev/null) != "$*" ]] || return 0
  conda=$(type -P micromamba mamba conda | head -n 1) || true
  [[ -n $conda ]] || fail "$* must come from conda-forge, and no client for it is on the PATH." \
    "Install micromamba, mamba or conda, then run this again. micromamba is one file and needs" \
    "no root: see \"Micromamba Installation\" in the Mamba documentation."
  say "Installing from conda-forge into $prefix: $*"
  mkdir -p "$CACHE"
  if [[ -d $prefix/conda-meta ]]; then
    "$conda" install -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2
  else
    "$conda" create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2
  fi
  echo "$*" >"$prefix/.gpuspan-packages"
}

# need_go_tool NAME PACKAGE VERSION
# Builds a Go program into $CACHE/NAME, with conda-forge's Go if there is no recent one here.
need_go_tool() {
  local folder=$CACHE/$1 program=${2##*/} go=go
  [[ ! -x $folder/$program ]] || return 0
  if ! go help get 2>/dev/null | grep -q -- -tool; then
    need_conda_environment go go-nocgo
    go=$CACHE/go/bin/go
  fi
  say "Building $program into $folder, which may take some minutes"
  mkdir -p "$folder"
  (
    cd "$folder"
    [[ -f go.mod ]] || "$go" mod init "tools/$1"
    "$go" get -tool "$2@$3" && CGO_ENABLED=0 "$go" build -o "$program" "$2"
  ) >"$folder/build.log" 2>&1 || fail "$program could not be built: see $folder/build.log"
}

# find_jdk LOWEST HIGHEST
# Prints the home of a JDK in that range of versions, preferring the user's own.
find_jdk() {
  local home version on_path=
  have javac && on_path=$(dirname "$(dirname "$(realpath "$(command -v javac)")")")
  for home in "${JAVA_HOME:-}" "$on_path" /usr/lib/jvm/*; do
    [[ -n $home && -x $home/bin/javac && -f $home/release ]] || continue
    version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$home/release")
    if ((version >= $1 && version <= $2)); then
      echo "$home"
      return
    fi
  done
  return 1
}

# Sets JAVA_HOME to a JDK that can build the project.
need_build_jdk() {
  local version package=openjdk-17-jdk-headless
  if ! find_jdk 17 999 >/dev/null; then
    # Each release of Debian and Ubuntu has only some versions.
    have apt-get && say "Looking for a JDK with apt" && refresh_apt
    for version in 25 21 17; do
      if [[ $(apt-cache policy "openjdk-$version-jdk-headless" 2>/dev/null) == *'Candidate: '[0-9]* ]]; then
        package=openjdk-$version-jdk-headless
      fi
    done
    need_packages "$package"
  fi
  JAVA_HOME=$(find_jdk 17 999)
  export JAVA_HOME
}

# need_test_jdk VERSION
# Sets JDK<VERSION>_HOME for the end-to-end tests, unless the user has.
need_test_jdk() {
  local variable=JDK$1_HOME home
  [[ -z ${!variable:-} ]] || return 0
  if ! home=$(find_jdk "$1" "$1"); then
    need_conda_environment "jdk$1" "openjdk=$1"
    home=$CACHE/jdk$1/lib/jvm
  fi
  export "$variable=$home"
}
