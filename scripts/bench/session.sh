#!/bin/bash
# usage: session.sh PROGRAMS WORKLOAD [PREFIX...]
# Runs a workload under the command PREFIX, in the current folder. For each line on stdin it runs
# one short burst and prints its cost. Load generators run without the prefix.
set -euo pipefail
programs=$1 workload=$2
shift 2
prefix=("$@")

bursts() {
    local start
    while read -r _; do
        start=${EPOCHREALTIME/[.,]/}
        "$@" >/dev/null 2>>errors </dev/null
        echo $(((${EPOCHREALTIME/[.,]/} - start) * 1000))
    done
}

# The server writes server.pid and listens on server.sock.
serve() {
    "${prefix[@]}" "$@" >>errors 2>&1 </dev/null &
    trap 'kill "$(cat server.pid)"; wait' EXIT
    for _ in {1..200}; do
        [[ -S server.sock && -s server.pid ]] && return
        sleep 0.05
    done
    return 1
}

fill_database() {
    rm -rf database
    "${prefix[@]}" db_bench --db=database --benchmarks=fillrandom --num=60000 --threads=2 \
        --compression_type=none --seed=1
}

start_runs() {
    for _ in {1..20}; do
        "${prefix[@]}" /bin/true
    done
}

case $workload in
start)
    bursts "${prefix[@]}" bash -c 'for _ in {1..40}; do /bin/true; done'
    ;;
start-run)
    bursts start_runs
    ;;
memcached)
    serve memcached -s server.sock -P server.pid -t 2 -u "$(id -un)"
    bursts "$programs/memcached_load" server.sock 600
    ;;
redis)
    serve redis-server --port 0 --unixsocket server.sock --pidfile server.pid --save ''
    bursts redis-benchmark -s server.sock -t set,get -n 8000 -c 20 -q
    ;;
rocksdb)
    bursts fill_database
    ;;
pigz)
    seq 1500000 >numbers
    bursts "${prefix[@]}" pigz -p 2 -c numbers
    ;;
*)
    exec "${prefix[@]}" "$programs/workloads" "$workload"
    ;;
esac
