#!/bin/sh
# conda.sh FOLDER PACKAGE... installs conda-forge's packages there, unless that has been done.
set -eu

folder=$1
shift
if [ -d "$folder/include" ] || [ -d "$folder/targets" ]; then
    exit 0
elif ! command -v micromamba >/dev/null; then
    echo "No micromamba: what needs $1 in $folder will be skipped."
else
    micromamba create -q -y -p "$folder" -c conda-forge "$@"
fi
