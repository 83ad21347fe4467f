#!/bin/bash
# Usage: reporter.sh [SHAPE...]
#
# Times each command of lockprof-report on logs of several shapes, at one size and at ten times that
# size. Each figure is the median of three runs. Run `make` first; BUILD names another build folder.
set -euo pipefail
cd "$(dirname "$0")/../.."
build=$(realpath "${BUILD:-build}")
work=$(mktemp -d "$build/reporter-bench.XXXXXX")
trap 'rm -rf "$work"' EXIT

# The smaller size, and the settings to record with.
declare -A sizes=([holds]=2000000 [pins]=20000 [blocks]=100000 [stacks]=2000 [locks]=3000
    [threads]=10000 [processes]=100 [crowd]=4000 [c++]=20)
declare -A settings=([holds]=LOCKPROF_TRACE=1)
shapes=("$@")
[[ $# -gt 0 ]] || shapes=(holds pins blocks stacks locks threads processes crowd c++)

# RUN stands for the run's folder.
declare -A commands=(
    [summary]='RUN'
    [json]='RUN --json'
    [threads]='threads RUN'
    [html]='html RUN -o -'
    [check]='check RUN'
    [diff]='diff RUN RUN'
    [folded]='export RUN --format folded --view pins -o -'
    [pprof]='export RUN --format pprof --view blame -o -'
    [trace]='export RUN --format trace -o -'
)
command_order=(summary json threads html check diff folded pprof trace)

link_large_program() {
    local units=()
    [[ -f $work/unit.o ]] || c++ -std=c++17 -O2 -g -c -o "$work/unit.o" scripts/bench/reporter_unit.cc
    while ((${#units[@]} < $1)); do units+=("$work/unit.o"); done
    c++ -pthread -o "$2" "${units[@]}" -x c++ - <<<'int main() {}'
}

record() {
    local shape=$1 size=$2 program=("$work/workload" "$1" "$2")
    if [[ $shape == c++ ]]; then
        program=("$work/large-$size")
        link_large_program "$size" "${program[0]}"
        echo "c++ $size: the program is $(du -m "${program[0]}" | cut -f1) MB"
    fi
    env "${settings[$shape]:-LOCKPROF_MIN_BLOCK=0us}" LOCKPROF_DIR="$work/$shape-$size" \
        LD_PRELOAD="$build/liblockprof.so" "${program[@]}" 2>/dev/null
}

# Prints milliseconds and peak kilobytes.
measure() {
    local words start status
    read -ra words <<<"$1"
    for _ in 1 2 3; do
        start=$(date +%s%N) status=0
        command time -q -f %M -o "$work/memory" "$build/lockprof-report" "${words[@]/#RUN/$2}" \
            >/dev/null 2>"$work/errors" || status=$?
        if ((status > 1)); then # 1 is a check that found the pins
            cat "$work/errors" >&2
            return 1
        fi
        echo "$((($(date +%s%N) - start) / 1000000)) $(<"$work/memory")"
    done | sort -n | sed -n 2p
}

bench_shape() {
    local shape=$1 size=${sizes[$1]} name small large
    record "$shape" "$size"
    record "$shape" $((size * 10))
    printf '%-22s %8s %8s %8s %8s %7s %7s\n' "$shape $size, x10" ms MB 'x10 ms' 'x10 MB' time memory
    for name in "${command_order[@]}"; do
        small=$(measure "${commands[$name]}" "$work/$shape-$size")
        large=$(measure "${commands[$name]}" "$work/$shape-$((size * 10))")
        awk '{ printf "  %-20s %8d %8.1f %8d %8.1f %6.1fx %6.1fx\n", $1, $2, $3 / 1024, $4, $5 / 1024,
                      $4 / $2, $5 / $3 }' <<<"$name $small $large"
        if [[ $shape == holds && $name == summary ]]; then
            echo "    = $((size * 10 / ${large% *} / 1000)) million traced holds a second"
        fi
    done
    rm -rf "${work:?}/$shape"-*
    echo
}

cc -O2 -g -fno-optimize-sibling-calls -pthread -o "$work/workload" scripts/bench/reporter_workload.c
for shape in "${shapes[@]}"; do
    [[ -v sizes[$shape] ]] || { echo "reporter.sh: the shapes are ${!sizes[*]}" >&2 && exit 2; }
    bench_shape "$shape"
done
