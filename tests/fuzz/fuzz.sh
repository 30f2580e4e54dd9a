#!/bin/sh
# fuzz.sh BUILD CORPUS OPTIONS NAME runs one fuzzer. What it learns goes to BUILD/CORPUS/NAME.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
build=$1 name=$4
corpus=$build/$2/$name

# shellcheck disable=SC2086 # one word per option
set -- $3 "$corpus"
[ ! -f "$here/$name.dict" ] || set -- "-dict=$here/$name.dict" "$@"
[ ! -e "$here/seeds/$name" ] || set -- "$@" "$here/seeds/$name"

# A folder of its own, since an input can name files.
mkdir -p "$corpus" "$build/work/$name"
cd "$build/work/$name"
exec "$build/bin/${name}_fuzz" -timeout=20 -close_fd_mask=3 -verbosity=0 -print_funcs=0 \
    -print_final_stats=1 "-artifact_prefix=$build/$name-" "$@"
