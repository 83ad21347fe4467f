#!/bin/bash
# Usage: stability.sh BUILD [RUNS]
# Saves one baseline, then keeps every core busy and checks RUNS runs of the unchanged program and
# RUNS with one new pin. Needs `make test-needs-gate`. A wrong verdict is printed in full.
set -euo pipefail

build=$(realpath "$1") runs=${2:-100}
service=$build/tests/programs/gate/service
work=$(mktemp -d)
spinners=()
trap 'kill "${spinners[@]}" 2>/dev/null || true; rm -rf "$work"' EXIT

record() {
    rm -rf "$work/runs"
    LOCKPROF_DIR=$work/runs LD_PRELOAD=$build/liblockprof.so "$service" "$@" 2>"$work/stderr"
}

# count_verdicts STATUS TEXT MODE: how many checks exit with STATUS and print TEXT.
count_verdicts() {
    local right=0 run status
    for ((run = 0; run < runs; run++)); do
        record $((2 + run % 5)) 10 "$3"
        status=0
        "$build/lockprof-report" check "$work/runs" --baseline "$work/baseline.json" \
            >"$work/verdict" 2>&1 || status=$?
        if ((status == $1)) && grep -qE "$2" "$work/verdict"; then
            right=$((right + 1))
        else
            cat "$work/verdict" >&2
        fi
    done
    echo "$right"
}

record 4 10
"$build/lockprof-report" "$work/runs" --json >"$work/baseline.json"

for ((core = 0; core < $(nproc); core++)); do
    timeout --foreground $((60 + runs * 5)) sh -c 'while :; do :; done' &
    spinners+=($!)
done

passed=$(count_verdicts 0 '^lockprof check passed' unchanged)
failed=$(count_verdicts 1 '^lockprof check failed: 1 new pin( |$)' new-pin)
echo "unchanged: $passed of $runs passed"
echo "new pin: $failed of $runs failed"
((passed == runs && failed == runs))
