#!/bin/sh
# `make setup GOAL...`: installs what the goals need, by packages.txt. With no goal, all of it.
set -eu

groups=
for goal in "${@:-everything}"; do
    case $goal in
    all | run | install | uninstall | dist | help) ;;
    test | test-unit | stress | run-mpi) groups="$groups test" ;;
    test-*) groups="$groups test test-all" ;;
    lint* | format) groups="$groups lint" ;;
    bench*) groups="$groups bench" ;;
    fuzz) groups="$groups fuzz" ;;
    *) groups="test test-all lint bench fuzz" ;;
    esac
done

wanted=$(awk -v groups=" $groups " '!/^#/ {
    for (i = 2; i <= NF; i++)
        if (index(groups, " " $i " ")) { print $1; next }
}' tests/packages.txt)

# shellcheck disable=SC2046 # one word per package
sh src/packaging/setup.sh $(echo "$wanted" | sed '/^@/d')

for tool in $wanted; do
    case $tool in
    @amrex) sh tests/support/amrex.sh ;;
    @html) sh tests/support/npm.sh tests/command/html html ;;
    @trace) sh tests/support/npm.sh tests/core/timeline trace ;;
    esac
done
