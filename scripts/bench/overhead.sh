#!/bin/bash
# usage: [PEERS='uftrace lttng /path/libpeer.so'] [ROUNDS=12] overhead.sh BUILD [WORKLOAD...]
# Prints each workload's slowdown. A round starts new processes, since memory layout alone moves a
# figure, and takes the median ratio of a profiled burst to the bare one beside it. The figure is the
# median of the rounds, with its 95% confidence interval.
set -euo pipefail
export LC_ALL=C
here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$1" && pwd)
shift
workloads=("$@")
if ((${#workloads[@]} == 0)); then
    workloads=(mutex nested read-lock striped short-lived contended ping-pong socket locked-socket
        threads start memcached rocksdb pigz redis java
        trylock timedlock recursive robust signal semaphore global-stripes contended-short
        contended-empty locking-threads start-run memcached-batched rocksdb-alone rocksdb-short
        node-start python-queue)
    if [[ -x ${JDK21_HOME:-$build/jdk/21}/bin/java ]]; then
        workloads+=(java-virtual)
    else
        echo "No JDK 21, so java-virtual is left out: install micromamba, or set JDK21_HOME." >&2
    fi
fi
read -ra profilers <<<"bare lockprof ${PEERS:-}"
bursts_per_round=7

scratch=$(mktemp -d)
lttng_daemon=
trap '[[ -z $lttng_daemon ]] || kill "$lttng_daemon"; wait; rm -rf "$scratch"' EXIT

start_lttng() {
    export LTTNG_HOME=$scratch
    lttng-sessiond --no-kernel --quiet &
    lttng_daemon=$!
    for _ in {1..50}; do
        lttng --no-sessiond list &>/dev/null && break
        sleep 0.1
    done
    {
        lttng --no-sessiond create bench --output="$scratch/lttng"
        lttng enable-channel --userspace --tracefile-size=64M --tracefile-count=2 locks
        lttng enable-event --userspace --channel=locks 'lttng_ust_pthread:*'
        lttng start
    } >/dev/null
}

# Sets `prefix` to the command that runs a program under this profiler.
choose_prefix() {
    case $1 in
    bare) prefix=(env) ;;
    lockprof) prefix=(env LOCKPROF_DIR=runs "LD_PRELOAD=$build/liblockprof.so") ;;
    lttng) prefix=(env LD_PRELOAD=liblttng-ust-pthread-wrapper.so.1) ;;
    uftrace) prefix=(uftrace record --force --no-event --time-filter=100us) ;;
    *) prefix=(env "LD_PRELOAD=$(realpath -e "$1")") ;;
    esac
}

# Prints a line for each burst but the first, with each profiler's cost.
run_round() {
    local workload=$1 count=${#profilers[@]} i burst prefix fd
    local -a requests replies costs sessions
    for ((i = 0; i < count; i++)); do
        mkdir "$scratch/$i"
        mkfifo "$scratch/$i/"{requests,replies}
        choose_prefix "${profilers[i]}"
        (cd "$scratch/$i" &&
            exec "$here/session.sh" "$build/bench" "$workload" "${prefix[@]}" <requests >replies) &
        sessions[i]=$!
    done
    for ((i = 0; i < count; i++)); do
        exec {fd}>"$scratch/$i/requests" && requests[i]=$fd
        exec {fd}<"$scratch/$i/replies" && replies[i]=$fd
    done
    for ((burst = 0; burst <= bursts_per_round; burst++)); do
        for ((turn = 0; turn < count; turn++)); do
            i=$(((turn + burst) % count))
            echo >&"${requests[i]}"
            if ! read -r -t 120 "costs[i]" <&"${replies[i]}"; then
                echo "$workload failed under ${profilers[i]}" >&2
                cat "$scratch/$i/errors" >&2
                exit 1
            fi
        done
        ((burst == 0)) || echo "${costs[*]}"
    done
    for fd in "${requests[@]}"; do
        exec {fd}>&-
    done
    # A peer may print as it exits, so the replies stay open until then.
    wait "${sessions[@]}"
    for fd in "${replies[@]}"; do
        exec {fd}>&-
    done
    rm -rf "${scratch:?}"/[0-9]*
}

# The ranks of a median's interval come from the binomial distribution.
median() {
    sort -g | awk -v format="$1" '{ value[NR] = $1 } END {
        low = int((NR + 1) / 2 - 0.98 * sqrt(NR)); if (low < 1) low = 1
        printf format, (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2, value[low],
            value[NR + 1 - low] }'
}

[[ " ${profilers[*]} " != *" lttng "* ]] || start_lttng
printf '%-16s %12s' workload 'bare, ns'
for profiler in "${profilers[@]:1}"; do
    printf '  %-22s' "${profiler##*/}"
done
echo
for workload in "${workloads[@]}"; do
    for ((round = 0; round < ${ROUNDS:-12}; round++)); do
        run_round "$workload" >"$scratch/round"
        for ((column = 1; column <= ${#profilers[@]}; column++)); do
            awk -v column="$column" '{ print column == 1 ? $1 : $column / $1 }' "$scratch/round" |
                median '%f %.0s%.0s'
        done
        echo
    done >"$scratch/costs"
    printf '%-16s %12.1f' "$workload" "$(cut -d' ' -f1 "$scratch/costs" | median '%f%.0s%.0s')"
    for ((column = 2; column <= ${#profilers[@]}; column++)); do
        printf '  %-22s' "$(cut -d' ' -f"$column" "$scratch/costs" | median '%.2f (%.2f-%.2f)')"
    done
    echo
done
