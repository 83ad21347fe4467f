#!/bin/bash
# Usage: man-page.sh TEMPLATE PROGRAM
# Prints a man page whose commands and options come from PROGRAM --help, in place of @HELP@.
set -euo pipefail

template=$1 program=$2
mapfile -t commands < <("$program" --help | sed -nE '/^Commands/,/^$/s/^  ([a-z]+) .*/\1/p')

# Option lines that every command has are listed once.
shared_options() {
    local command
    for command in "" "${commands[@]}"; do
        "$program" ${command:+"$command"} --help | sed -n '/^Options:/,/^$/{/^  -/p}'
    done | awk -v all=$((${#commands[@]} + 1)) 'all > 1 && ++seen[$0] == all'
}

to_roff() {
    sed -E -e 's/\\/\\e/g' -e "s/'/\\\\(aq/g" -e 's/^\./\\\&./' \
        -e '/^Commands/,/^$/d' \
        -e '/^Examples:/,${s/^Examples:/.PP\nExamples:\n.IP\n.EX/; s/^  //; $s/$/\n.EE/; b dashes}' \
        -e 's/^Usage: (.*)/.B \1\n.PP/' -e '/^(Options:|)$/d' \
        -e 's/^  ((-[a-z], )?--[a-z0-9-]+) ([A-Z]+) +(.*)/.TP\n\\fB\1\\fR \\fI\3\\fR\n\4/' \
        -e 's/^  ((-[a-z], )?--[a-z0-9-]+) +(.*)/.TP\n\\fB\1\\fR\n\3/' \
        -e 's/^  ([a-z]+)  +(.*)/.TP\n.B \1\n\2/' -e ':dashes' -e 's/-/\\-/g'
}

describe() {
    "$program" "$@" --help | grep -vxF -f <(echo "${shared:-none}") | to_roff
}

shared=$(shared_options)
version=$("$program" --version)

sed -e "s/@VERSION@/${version##* }/" -e '/^@HELP@$/,$d' "$template"
[[ -z $shared ]] || echo ".SS Summary"
describe
for command in "${commands[@]}"; do
    echo ".SS $command"
    describe "$command"
done
[[ -z $shared ]] || { echo ".SS Options of every command" && to_roff <<<"$shared"; }
sed '1,/^@HELP@$/d' "$template"
