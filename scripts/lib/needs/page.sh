# shellcheck shell=bash
# What checks the timeline's page.

# Puts eslint on the PATH, with a Node.js that is new enough for it, which Debian 12's is not.
need_eslint() {
  local folder=$CACHE/eslint packages=(eslint@10.17.0 @eslint/js@10.0.1 globals@17.15.1)
  need_conda_environment node nodejs=22
  PATH=$folder/node_modules/.bin:$CACHE/node/bin:$PATH
  export NODE_PATH=$folder/node_modules
  [[ $(cat "$folder/.gpuspan-packages" 2>/dev/null) != "${packages[*]}" ]] || return 0
  say "Installing with npm into $folder: ${packages[*]}"
  rm -rf "$folder"
  mkdir -p "$folder"
  npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --no-update-notifier \
    --loglevel=error "${packages[@]}" >&2 || fail "these could not be fetched: ${packages[*]}"
  echo "${packages[*]}" >"$folder/.gpuspan-packages"
}

# Debian 12 has no geckodriver.
need_browsers() {
  need_packages chromium:chromium chromedriver:chromium-driver firefox:firefox-esr
  PATH=$PATH:$CACHE/geckodriver/bin
  have geckodriver || need_conda_environment geckodriver geckodriver=0.37
}
