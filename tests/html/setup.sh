#!/bin/sh
# Installs the browser driver and the linters of the HTML report.
set -eu

here=$(dirname "$0")
tools=$TOOL_CACHE/html

if ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null ||
    ! command -v npm >/dev/null; then
    echo "No Node.js 20 with npm: the browser tests and the linters of the HTML report will be skipped."
elif ! cmp -s "$here/package-lock.json" "$tools/installed.json"; then
    mkdir -p "$tools"
    cp "$here/package.json" "$here/package-lock.json" "$tools"
    (cd "$tools" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
    cp "$here/package-lock.json" "$tools/installed.json"
fi
