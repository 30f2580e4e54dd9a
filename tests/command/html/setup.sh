#!/bin/sh
# Installs the browser driver and the linters of the HTML report.
set -eu

here=$(dirname "$0")
sh "$here/../../support/npm.sh" "$here" html
