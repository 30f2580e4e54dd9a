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

conda() {
    sh tests/support/conda.sh "$@"
}

for tool in $wanted; do
    case $tool in
    @amrex) conda "$AMREX_PREFIX" 'amrex=26.10=nompi_dp*' ;;
    @arm) sh tests/support/arm.sh ;;
    @clang) conda "$TOOL_CACHE/clang" clang=23 clangxx=23 ;;
    @gcc) conda "$TOOL_CACHE/gcc" gcc=16 gxx=16 gfortran=16 ;;
    @mpich5) conda "$TOOL_CACHE/mpich5" mpich=5.0 ;;
    @nvcc) command -v nvcc >/dev/null || conda "$TOOL_CACHE/nvcc" cuda-nvcc-impl=13 ;;
    @openmpi5) conda "$TOOL_CACHE/openmpi5" openmpi=5.0 mpi4py=4.1 python ;;
    @warpx) conda "$TOOL_CACHE/warpx" warpx=26.10 ;;
    @html) sh tests/support/npm.sh tests/command/html html ;;
    @trace) sh tests/support/npm.sh tests/core/timeline trace ;;
    esac
done
