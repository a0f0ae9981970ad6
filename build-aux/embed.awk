# Turns a .sql file into one C string literal. Lines that start with "--#" are left out.
/^--#/ { next }
{
    sub(/^-- optional: /, "-- name: ")
    line = ""
    for (i = 1; i <= length($0); i++) {
        c = substr($0, i, 1)
        line = line ((c == "\\" || c == "\"" || c == "?") ? "\\" c : c)
    }
    print "\"" line "\\n\""
}
