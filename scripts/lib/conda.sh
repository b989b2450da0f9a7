# shellcheck shell=bash
# Sourced by the scripts that need programs from conda-forge. They define say, and tools as the folder for those.

# Installs conda-forge packages into a folder under .tools, unless an earlier run finished installing the same.
# shellcheck disable=SC2154
conda_install() {
  local folder=$tools/$1 client
  shift
  [[ $(cat "$folder/.complete" 2>/dev/null) == "$*" ]] && return 0
  for client in micromamba mamba conda; do
    command -v "$client" >/dev/null || continue
    say "installing $* from conda-forge into ${folder#"$PWD"/} with $client"
    rm -rf "$folder"
    mkdir -p "$tools"
    if "$client" create -y -q -p "$folder" --override-channels -c conda-forge "$@" >&2; then
      echo "$*" >"$folder/.complete"
      return 0
    fi
  done
  return 1
}
