#!/bin/bash
# Usage: java_server.sh LIBRARY [SECONDS] [WARM_UP_SECONDS]
# Loads Tomcat on loopback with wrk, and prints the seconds for each request. LIBRARY is preloaded
# into the server unless it is empty. JAVA names the launcher; the default is `java`.
set -euo pipefail

library=${1?usage: java_server.sh LIBRARY [SECONDS] [WARM_UP_SECONDS]}
seconds=${2:-5}
warm_up=${3:-15}
jars=/usr/share/java/tomcat10-embed-core.jar:/usr/share/java/jakarta-annotation-api.jar
work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill -KILL "$server" 2>/dev/null; rm -rf "$work"' EXIT

javac -nowarn -cp "$jars" -d "$work" "$(dirname "$0")/../../tests/java/programs/Server.java"
mkfifo "$work/input" "$work/output"
LOCKPROF_DIR=${LOCKPROF_DIR:-$work/runs} LD_PRELOAD=$library "${JAVA:-java}" -Xms256m -Xmx256m \
    -cp "$work:$jars" Server 0 "$work" <"$work/input" >"$work/output" 2>"$work/errors" &
server=$!
exec 3>"$work/input"
if ! read -r -t 60 _ port <"$work/output"; then
    cat "$work/errors" >&2
    exit 1
fi

load() {
    wrk --threads 1 --connections 32 --duration "$1s" "http://127.0.0.1:$port/items"
}
load "$warm_up" >/dev/null
load "$seconds" | awk '/Non-2xx|Socket errors/ { print > "/dev/stderr"; failed = 1 }
    /^Requests\/sec:/ && !failed { printf "%.9f\n", 1 / $2; found = 1 } END { exit !found }'

# The server stops at the end of its input.
exec 3>&-
wait "$server"
server=
