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
    "${prefix[@]}" db_bench --db=database --benchmarks=fillrandom "$@" \
        --compression_type=none --seed=1
}

start_runs() {
    for _ in {1..20}; do
        "${prefix[@]}" /bin/true
    done
}

# Its arguments are the java command. It stops at the end of its input. Its compilers need a while
# to settle: first with processor time to spare, then under the load that is measured.
serve_java() {
    local jars=/usr/share/java/tomcat10-embed-core.jar:/usr/share/java/jakarta-annotation-api.jar port
    javac -nowarn -cp "$jars" -d . "$(dirname "$0")/../../tests/java/programs/Server.java"
    coproc tomcat { exec "${prefix[@]}" "$@" -Xms256m -Xmx256m -cp ".:$jars" Server 0 . 2>>errors; }
    read -r _ port <&"${tomcat[0]}"
    url=http://127.0.0.1:$port/items
    wrk --threads 1 --connections 4 --duration 15s "$url" >/dev/null
    wrk --threads 1 --connections 32 --duration 15s "$url" >/dev/null
    while read -r _; do
        wrk --threads 1 --connections 32 --duration 1s "$url" | awk '/^Requests.sec/ { print 1e9 / $2 }'
    done
    local input=${tomcat[1]}
    exec {input}>&-
    wait
}

case $workload in
java)
    serve_java java
    ;;
java-virtual)
    serve_java "${JDK21_HOME:-$programs/../jdk/21}/bin/java" -Dvirtual=true
    ;;
start)
    bursts "${prefix[@]}" bash -c 'for _ in {1..40}; do /bin/true; done'
    ;;
start-run)
    bursts start_runs
    ;;
memcached*)
    serve memcached -s server.sock -P server.pid -t 2 -u "$(id -un)"
    load=(4000 3)
    [[ $workload == memcached ]] || load=(600 200)
    bursts "$programs/memcached_load" server.sock "${load[@]}"
    ;;
redis)
    serve redis-server --port 0 --unixsocket server.sock --pidfile server.pid --save ''
    bursts redis-benchmark -s server.sock -t set,get -n 8000 -c 20 -q
    ;;
rocksdb)
    bursts fill_database --num=300000 --threads=2
    ;;
rocksdb-alone)
    bursts fill_database --num=300000 --threads=1
    ;;
rocksdb-short)
    bursts fill_database --num=60000 --threads=2
    ;;
node-start)
    bursts "${prefix[@]}" node --eval 0
    ;;
python-queue)
    bursts "${prefix[@]}" /usr/bin/python3 -c '
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(3) as pool:
    sum(pool.map(abs, range(20000)))'
    ;;
pigz)
    seq 1500000 >numbers
    bursts "${prefix[@]}" pigz -p 2 -c numbers
    ;;
*)
    exec "${prefix[@]}" "$programs/workloads" "$workload"
    ;;
esac
