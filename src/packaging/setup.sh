#!/bin/sh
# setup.sh [PACKAGE...] installs the Debian packages that building needs, and these too.
set -eu

packages="$(sed 's/#.*//' src/packaging/packages.txt | tr '\n' ' ')$*"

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
    $as_root DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        $missing >/dev/null
fi
