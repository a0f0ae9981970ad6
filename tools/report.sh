# Sourced by ./dev: adds up the logs that automake's harness leaves beside each test program.

# report_forget FOLDER PROGRAM...: an earlier run's result must not pass for this one's.
report_forget() {
    local folder=$1 program
    shift
    for program in "$@"; do
        rm -f "$folder/$program".{log,trs}
    done
}

# report_results FOLDER PROGRAM...: ends with the count, and fails if any test did.
report_results() {
    local folder=$1 program passed=0 failed=0 skipped=0 counts
    shift
    for program in "$@"; do
        local log=$folder/$program.log
        read -ra counts < <(sed -nE \
            's/^([0-9]+) passed, ([0-9]+) failed, ([0-9]+) skipped$/\1 \2 \3/p' "$log" | tail -n 1) ||
            counts=(0 1 0)
        # A crash, or a sanitizer's report, may come after the program's own count.
        if ((counts[1] == 0)) && ! grep -qE '^:test-result: (PASS|SKIP)' "$folder/$program.trs"; then
            counts[1]=1
        fi
        if ((counts[1] > 0)); then
            echo "---- $log"
            cat "$log" || true
        fi
        awk -v program="$program" '
            /^skipped [0-9]+: / { count = $2 + 0; sub(/^[^:]*: /, ""); total[$0] += count }
            END { for (why in total) print program ": skipped " total[why] ": " why }' "$log" || true
        passed=$((passed + counts[0])) failed=$((failed + counts[1])) skipped=$((skipped + counts[2]))
    done
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0))
}
