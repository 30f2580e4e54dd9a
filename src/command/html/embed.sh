#!/bin/sh
# Prints the page as two C arrays: what comes before its data, and what comes after.
# Usage: embed.sh PAGE STYLE... MODULE...   A module comes after those that it imports.
set -eu
export LC_ALL=C

page=$1
shift
style=
while [ "${1%.css}" != "$1" ]; do
    style="$style$(cat "$1")
"
    shift
done

as_array() {
    echo "static const unsigned char $1[] = {"
    od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
    echo '};'
}

{
    sed '/<link rel="stylesheet"/,$d' "$page"
    echo '<style>'
    printf %s "$style"
    echo '</style>'
    sed -e '1,/<link rel="stylesheet"/d' -e '/<script id="data"/q' "$page"
} | as_array page_head

# The modules become one script, so their top-level names must differ.
{
    sed -e '1,/<script id="data"/d' -e '/<script type="module"/,$d' "$page"
    echo '<script>(() => { "use strict";'
    sed -e '/^import .*;$/d' -e '/^import /,/;$/d' -e 's/^export //' "$@"
    echo '})();</script>'
    sed '1,/<script type="module"/d' "$page"
} | as_array page_tail
