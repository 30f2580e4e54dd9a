# Joins and expands the parts of tinyprof.f90, since Fortran has no templates.
#   !@list NAME WORD... = VALUE... | VALUE...    defines a list; in a value, ~ is a blank
#   !@more NAME = VALUE...                       adds rows to it
#   !@each NAME ... !@end                        repeats lines for each row, filling in @WORD@

function fill(text, list, row,    words, values, count, i) {
    count = split(words_of[list], words, " ")
    split(row, values, " ")
    for (i = 1; i <= count; i++) {
        gsub(/~/, " ", values[i])
        gsub("@" words[i] "@", values[i], text)
    }
    return text
}

function put(text) {
    if (depth)
        body[depth] = body[depth] text
    else
        printf "%s", text
}

$1 == "!@list" {
    equals = index($0, " = ")
    rows_of[$2] = substr($0, equals + 3)
    words_of[$2] = substr($0, 1, equals)
    sub(/^ *!@list +[^ ]+/, "", words_of[$2])
    next
}

$1 == "!@more" {
    rows_of[$2] = rows_of[$2] " | " substr($0, index($0, " = ") + 3)
    next
}

$1 == "!@each" {
    list_at[++depth] = $2
    body[depth] = ""
    next
}

$1 == "!@end" {
    name = list_at[depth]
    lines = body[depth--]
    row_count = split(rows_of[name], rows, "|")
    for (r = 1; r <= row_count; r++)
        put(fill(lines, name, rows[r]))
    next
}

{ put($0 "\n") }
