#!/bin/sh
# npm.sh FOLDER NAME installs the packages of FOLDER's lock file in $TOOL_CACHE/NAME.
# Debian 12's Node.js is too old for them, so one from conda-forge may come first.
set -eu

nodejs=$TOOL_CACHE/nodejs
target=$TOOL_CACHE/$2

has_node() {
    node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null &&
        command -v npm >/dev/null
}

PATH=$nodejs/bin:$PATH
if ! has_node && command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$nodejs" -c conda-forge 'nodejs=22'
    # Make puts this folder on the path, since bin would also hide some of the system's programs.
    mkdir -p "$nodejs/alone"
    ln -sf ../bin/node "$nodejs/alone/node"
    hash -r
fi

if ! has_node; then
    echo "Neither Node.js 20 with npm, nor micromamba: what needs $1/package.json will be skipped."
elif ! cmp -s "$1/package-lock.json" "$target/installed.json"; then
    mkdir -p "$target"
    cp "$1/package.json" "$1/package-lock.json" "$target"
    (cd "$target" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
    cp "$1/package-lock.json" "$target/installed.json"
fi
