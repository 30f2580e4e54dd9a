#!/bin/sh
# Installs AMReX, the peer of the benchmarks and of the differential tests.
set -eu

if [ -d "$AMREX_PREFIX/include" ]; then
    exit 0
elif command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$AMREX_PREFIX" -c conda-forge 'amrex=26.10=nompi_dp*'
else
    echo "No micromamba: tests and benchmarks against AMReX will be skipped, unless AMREX_PREFIX is set."
fi
