#!/bin/bash
# usage: footprint.sh BUILD
# Prints what the shim adds to peak resident memory, and how much log it writes.
set -euo pipefail
export LC_ALL=C
here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
profiled=(env LOCKPROF_DIR=runs "LD_PRELOAD=$build/liblockprof.so")

# usage: peak_kb WORKLOAD BURSTS [PREFIX...]
peak_kb() {
    rm -rf runs peaks server.*
    seq "$2" | "$here/session.sh" "$build/bench" "$1" /usr/bin/time -a -o peaks -f %M "${@:3}" >costs
    sort -n peaks | tail -1
}

added_kb() {
    local bare
    bare=$(peak_kb "$1" "$2")
    echo $(($(peak_kb "$1" "$2" "${profiled[@]}") - bare))
}

log_bytes() {
    du --block-size=1 --total runs/*/lockprof.log | awk 'END { print $1 }'
}

acquisitions() {
    "$build/lockprof-report" runs --json 2>/dev/null | grep -o '"acquisitions": *[0-9]*' |
        awk '{ total += $NF } END { printf "%.0f\n", total }'
}

echo 'Added peak resident memory, KB'
for workload in mutex striped short-lived contended ping-pong socket locking-threads; do
    printf '%-16s %6d after 10 bursts, %6d after 300\n' "$workload" "$(added_kb "$workload" 10)" \
        "$(added_kb "$workload" 300)"
done
printf '%-16s %6d for each of 200 busy threads\n' crowd $(($(added_kb crowd 1) / 200))
for workload in redis pigz rocksdb; do
    printf '%-16s %6d\n' "$workload" "$(added_kb "$workload" 5)"
done
printf '%-16s %6d\n' memcached "$(added_kb memcached 200)"

awk -v bytes="$(log_bytes)" -v acquisitions="$(acquisitions)" '{ seconds += $1 / 1e9 } END {
    printf "memcached: %.1f million acquires and %.0f KB of log a second\n",
        acquisitions / seconds / 1e6, bytes / seconds / 1e3 }' costs
peak_kb memcached 40 env LOCKPROF_TRACE=1 "${profiled[@]}" >/dev/null
awk -v bytes="$(log_bytes)" -v holds="$(acquisitions)" \
    'BEGIN { printf "memcached with LOCKPROF_TRACE=1: %.1f bytes a hold\n", bytes / holds }'
