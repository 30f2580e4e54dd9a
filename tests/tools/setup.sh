#!/bin/sh
# Installs the trace engine of Chrome's DevTools, which reads timelines back.
set -eu

here=$(dirname "$0")
engine=$TOOL_CACHE/trace

if ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null ||
    ! command -v npm >/dev/null; then
    echo "No Node.js 20 with npm: timelines will not be read back with the DevTools trace engine."
elif ! cmp -s "$here/package-lock.json" "$engine/installed.json"; then
    mkdir -p "$engine"
    cp "$here/package.json" "$here/package-lock.json" "$engine"
    (cd "$engine" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
    cp "$here/package-lock.json" "$engine/installed.json"
fi
