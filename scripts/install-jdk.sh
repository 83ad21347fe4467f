#!/bin/bash
# Usage: install-jdk.sh VERSION FOLDER
# Installs conda-forge's OpenJDK for the tests. Debian 12 has only JDK 17.
set -euo pipefail

version=$1 folder=$2
named=JDK${version}_HOME
if [[ -n ${!named:-} || -x $folder/bin/java ]]; then
    exit 0
fi
if command -v micromamba >/dev/null; then
    echo "Installing JDK $version into $folder with micromamba"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
        "openjdk=$version" >/dev/null && exit 0
    rm -rf "$folder"
fi
echo "No JDK $version, so its tests cannot run: install micromamba, or set $named." >&2
