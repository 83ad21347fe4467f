#!/bin/bash
# Usage: run-tests.sh BUILD AREA...
# Runs every suite of each area, and adds up their TAP results.
set -uo pipefail
shopt -s nullglob

BUILD=$(realpath "$1")
export BUILD
shift
tap=$(mktemp)
trap 'rm -f "$tap"' EXIT
passed=0 failed=0 skipped=0 failures=

# A suite that dies without naming a failed test counts as one failure.
count() {
    local suite=$1 status=$2 oks skips bad
    oks=$(grep -cE '^ *ok\b' "$tap")
    skips=$(grep -ciE '^ *ok\b.*# *skip' "$tap")
    bad=$(grep -cE '^ *not ok\b' "$tap")
    if ((bad > 0)); then
        failures+=$(grep -E '^ *not ok\b' "$tap" | sed "s|^ *not ok|FAILED $suite:|")$'\n'
    elif ((status != 0)); then
        bad=1
        failures+="FAILED $suite: exit status $status"$'\n'
    fi
    [[ -n ${FILTER:-} ]] || grep -iE '^ *ok\b.*# *skip' "$tap" | sed 's/^ *ok/SKIPPED/'
    passed=$((passed + oks - skips)) skipped=$((skipped + skips)) failed=$((failed + bad))
    : >"$tap"
}

limited() {
    timeout --foreground --kill-after=10 20m "$@" </dev/null
}

for area; do
    echo "== $area"
    sources=(tests/"$area"/*_test.c)
    if ((${#sources[@]} > 0)); then
        limited "$BUILD/tests/$area" --tap="$tap" ${FILTER:+"--filter=$FILTER"}
        count "$area" $?
    fi
    [[ -z ${CRITERION_ONLY:-} ]] || continue
    for script in tests/"$area"/*_test.js; do
        limited node --test --test-reporter=spec --test-reporter-destination=stdout \
            --test-reporter=tap --test-reporter-destination="$tap" "$script"
        count "$script" $?
    done
    for script in tests/"$area"/*_test.sh; do
        limited bash "$script" | tee "$tap"
        count "$script" $?
    done
done

printf '%s' "$failures"
echo "$passed passed, $failed failed$( ((skipped == 0)) || echo ", $skipped skipped")"
((failed == 0 && passed > 0))
