#!/usr/bin/env bash
# lint.sh BUILD_FOLDER JOBS [FILE...]: run by ./dev, from the top of the tree.
set -uo pipefail

folder=$1 jobs=$2 status=0
shift 2
if (($# == 0)); then
    mapfile -t files < <(find src tests -name '*.[ch]' | sort)
    set -- "${files[@]}"
fi
echo "Linting $# files"

clang-format --dry-run -Werror "$@" || status=1

# As system headers, the libraries' macros are not held against us.
read -ra libraries < <(pkg-config --cflags glib-2.0 sqlite3 libconfig jansson ncursesw libpq check |
    sed -E 's/(^| )-I/ -isystem/g')
flags=(-std=c11 -include "$folder/autoconfig.h" -Isrc -Itests "-I$folder/src" "-I$folder"
    '-DLOCALEDIR=""' "${libraries[@]}")

printf '%s\n' "$@" | sed -n '/\.c$/p' |
    xargs -r -P "$jobs" -I{} clang-tidy --quiet {} -- "${flags[@]}" 2>&1 |
    sed -E '/^[0-9]+ warnings? generated\.$/d' || status=1

exit "$status"
