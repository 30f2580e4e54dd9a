#!/bin/sh
# Unpacks Debian's Arm builds of the dependencies in TOOL_CACHE. The system's own lists stay as they are.
set -eu

folder=$TOOL_CACHE/arm
[ ! -d "$folder" ] || exit 0
work=$folder.new
rm -rf "$work"
mkdir -p "$work/lists/partial" "$work/root"
cd "$work"

apt_for_arm() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=root \
        -o Dir::State::Lists="$work/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$work" "$@"
}

apt_for_arm update
apt_for_arm download check libc6 libsubunit-dev libsubunit0 libiniparser-dev libiniparser1 \
    libjansson-dev libjansson4 libjemalloc-dev
for package in *.deb; do
    dpkg-deb -x "$package" root
done
mv root "$folder"
rm -rf "$work"
