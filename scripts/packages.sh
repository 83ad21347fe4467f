#!/bin/bash
# Usage: packages.sh check|install LIST...
#
# Each line of packages/LIST.txt is a Debian package, then how to tell that it is there: a command,
# a header, a pkg-config module, a shared library or a file (a glob). So a tool that came another
# way counts, and other distributions can build too.
set -euo pipefail

is_present() {
    local PATH=$PATH:/usr/sbin:/sbin
    case $1 in
    command) command -v "$2" ;;
    header) cc -E -include "$2" -x c /dev/null ;;
    module) pkg-config --exists "$2" ;;
    library) ldconfig -p | grep -F "$2" ;;
    file) compgen -G "$2" ;;
    *) return 1 ;;
    esac >/dev/null 2>&1
}

missing_from() {
    local list package kind name
    for list; do
        while read -r package kind name; do
            [[ -z $package || $package == \#* ]] || is_present "$kind" "$name" || echo "$package"
        done <"$(dirname "$0")/packages/$list.txt"
    done | sort -u | xargs
}

action=$1
shift
missing=$(missing_from "$@")
[[ -n $missing ]] || exit 0

sudo=()
((EUID == 0)) || sudo=(sudo)
if [[ $action == install ]] && command -v apt-get >/dev/null && command -v "${sudo[@]}" >/dev/null; then
    echo "Installing missing packages with apt-get: $missing"
    "${sudo[@]}" apt-get update -qq
    # shellcheck disable=SC2086 # one word for each package
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends $missing
    missing=$(missing_from "$@")
    [[ -n $missing ]] || exit 0
fi

echo "Missing packages, by their Debian names: $missing" >&2
echo "Install them, as root, with: apt-get install $missing" >&2
exit 1
