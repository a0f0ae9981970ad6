# Sourced by ./dev. Each line of seeds.txt is a target's name and one input, with printf's escapes.

# fuzz_target NAME SECONDS: its corpus stays in build/fuzz, so that the next run goes on from it.
fuzz_target() {
    local name=$1 seconds=$2 folder=build/fuzz/targets/$1 flags target seed count=0
    mkdir -p "$folder/corpus"
    while read -r target seed; do
        [[ $target != "$name" ]] || printf '%b' "$seed" >"$folder/corpus/seed-$((++count))"
    done <tests/fuzz/seeds.txt
    read -ra flags <<<"$(make_value build/fuzz DEPS_CFLAGS) $(make_value build/fuzz DEPS_LIBS) \
        $(make_value build/fuzz LIBPQ_LIBS) $(make_value build/fuzz LIBS) $sanitizers"
    quietly clang -std=c11 -g -O1 -fsanitize=fuzzer -include build/fuzz/autoconfig.h -Isrc -Itests \
        -o "$folder/run" "tests/fuzz/$name.c" tests/fuzz/entry.c build/fuzz/libloadrewind.a \
        "${flags[@]}" || return
    if G_SLICE=always-malloc \
        LSAN_OPTIONS=suppressions=$PWD/tests/support/leaks.supp:print_suppressions=0 \
        "$folder/run" -max_total_time="$seconds" -max_len=1024 -timeout=10 \
        -artifact_prefix="$folder/" "$folder/corpus" >"$folder/log" 2>&1; then
        echo "  $name: $(grep '^Done' "$folder/log")"
    else
        echo "  $name FAILED. The end of $folder/log:"
        tail -n 40 "$folder/log"
        return 1
    fi
}

fuzz() {
    local seconds=${1:-10} status=0 name generated
    packages_install "${packages_build[@]}" clang libclang-rt-dev
    configure build/fuzz CC=clang CFLAGS="-g -O1 $sanitizers -fsanitize=fuzzer-no-link"
    echo "Building build/fuzz"
    read -ra generated <<<"$(make_value build/fuzz BUILT_SOURCES)"
    quietly make -C build/fuzz autoconfig.h "${generated[@]}"
    quietly make -C build/fuzz -j"$jobs" libloadrewind.a
    for name in $(cut -d ' ' -f 1 tests/fuzz/seeds.txt | uniq); do
        fuzz_target "$name" "$seconds" || status=1
    done
    return "$status"
}
