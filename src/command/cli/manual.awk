# Turns docs/command.md into the man page. It knows only the Markdown that the page uses: headings,
# lists, fenced blocks, links, `code`, and tables of two columns.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

# A link keeps only its text, and code becomes bold.
function prose(text) {
    while (match(text, /\[[^]]*\]\([^)]*\)/)) {
        label = substr(text, RSTART + 1, index(substr(text, RSTART), "](") - 2)
        text = substr(text, 1, RSTART - 1) label substr(text, RSTART + RLENGTH)
    }
    text = escaped(text)
    while (sub(/`/, "\\fB", text))
        sub(/`/, "\\fR", text)
    return text
}

/^# / && !fenced {
    print ".TH TINYPROF 1 \"\" \"tinyprof " version "\" \"User Commands\"\n.nh\n.ad l"
    print ".SH NAME\ntinyprof \\- report and compare profiles and AMReX logs, and check inputs files"
    print ".SH SYNOPSIS\n\\fBtinyprof\\fR \\fICOMMAND\\fR [\\fIARGUMENTS\\fR]\n.SH DESCRIPTION"
    next
}
/^```/ { print (fenced = !fenced) ? ".nf" : ".fi"; next }
fenced { print escaped($0); next }
/^#/ { gsub(/`/, ""); print sub(/^## /, "") ? ".SH " toupper($0) : ".SS " substr($0, 5); next }
/^\|---/ { next }
/^\|/ {
    split($0, cells, / *\| */)
    font = rows++ ? "" : "\\fI" # the first row is the heading
    print ".TP\n" font prose(cells[2]) "\\fR\n" font prose(cells[3]) "\\fR"
    next
}
/^$/ { rows = 0; print ".PP"; next }
/^- / { print ".IP \\(bu 2" }
{ sub(/^[- ] /, ""); print prose($0) }
END { print ".SH SEE ALSO\nThe pages whose names end in .md are in the docs folder of the source." }
