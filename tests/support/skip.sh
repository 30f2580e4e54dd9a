#!/bin/sh
# skip.sh REASON is how every test and linter skips, from Python, C or a makefile.
# CI installs every tool, so there a skip fails, unless its reason ends in "cannot be installed".
set -eu

case "${CI:-}: $1" in
true:*"cannot be installed") ;;
true:*)
    echo "FAILED, because CI allows no skip: $1"
    exit 1
    ;;
esac
echo "Skipped: $1"
