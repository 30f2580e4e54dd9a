#!/bin/sh
# `make setup`: installs what building needs ("build"), or also what tests and linters need ("all").
set -eu

lists=src/packaging/packages.txt
if [ "$1" = all ]; then
    lists=$(find src tests -name node_modules -prune -o -name packages.txt -print)
fi
# shellcheck disable=SC2086 # one word per file
packages=$(sed 's/#.*//' $lists | sort -u | tr '\n' ' ')

if ! command -v apt-get >/dev/null; then
    echo "make setup needs apt. Get the equivalents of these, then run make: $packages" >&2
    exit 1
fi

missing=
for package in $packages; do
    if ! dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed'; then
        missing="$missing $package"
    fi
done

if [ -n "$missing" ]; then
    as_root="env"
    [ "$(id -u)" = 0 ] || as_root="sudo env"
    echo "Installing:$missing"
    $as_root apt-get update -qq
    # shellcheck disable=SC2086 # one word per package
    $as_root DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
fi

# Tools from elsewhere are installed by a script beside the tests that use them.
if [ "$1" = all ]; then
    for script in tests/*/setup.sh tests/*/*/setup.sh; do
        [ ! -f "$script" ] || sh "$script"
    done
fi
