#!/bin/sh
# Installs the trace engine of Chrome's DevTools, which reads timelines back.
set -eu

here=$(dirname "$0")
sh "$here/../../support/npm.sh" "$here" trace
