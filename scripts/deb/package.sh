#!/bin/bash
# Turns the tree that `make deb` staged in WORK/debian/lockprof into a package in OUTPUT.
# Usage: package.sh WORK VERSION OUTPUT
set -euo pipefail
umask 022

here=$(dirname "$(readlink -f "$0")")
work=$1 version=$2 output=$(readlink -f "$3")
maintainer=${DEB_MAINTAINER:-The lockprof authors <lockprof@lockprof.invalid>}
: "${SOURCE_DATE_EPOCH:=$(git -C "$here" log -1 --format=%ct 2>/dev/null || date +%s)}"
export SOURCE_DATE_EPOCH
static_libraries=(libiberty-dev libzstd-dev)

cd "$work"
root=debian/lockprof
docs=$root/usr/share/doc/lockprof
binaries=("$root"/usr/bin/* "$root/usr/lib/liblockprof.so")

arrange_files() {
    strip --strip-unneeded --remove-section=.comment "${binaries[@]}"
    gzip -9n "$root"/usr/share/man/man1/*
    install -D -m 644 "$here/lintian-overrides" "$root/usr/share/lintian/overrides/lockprof"

    { cat "$docs/LICENSE" && echo && cat "$docs/NOTICE"; } >"$docs/copyright"
    rm "$docs/LICENSE" "$docs/NOTICE"
    for library in "${static_libraries[@]}"; do
        install -m 644 "/usr/share/doc/$library/copyright" "$docs/copyright.${library%-dev}"
    done

    gzip -9n <"$docs/CHANGELOG.md" >"$docs/NEWS.gz"
    rm "$docs/CHANGELOG.md"
    gzip -9n >"$docs/changelog.gz" <<END
lockprof ($version) unstable; urgency=medium

  * lockprof $version. NEWS.gz lists the changes.

 -- $maintainer  $(date -uR -d "@$SOURCE_DATE_EPOCH")
END
}

write_control() {
    local depends built_using
    # dpkg-shlibdeps insists on a source package around it.
    printf 'Source: lockprof\n\nPackage: lockprof\nArchitecture: any\n' >debian/control
    mkdir -p "$root/DEBIAN"
    depends=$(dpkg-shlibdeps -O "${binaries[@]}" | sed -n 's/^shlibs:Depends=//p')
    built_using=$(dpkg-query -W -f '${source:Package} (= ${source:Version}), ' \
        "${static_libraries[@]}")

    # The shim loads libunwind with dlopen, where dpkg-shlibdeps cannot see it.
    cat >"$root/DEBIAN/control" <<END
Package: lockprof
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: $depends, libunwind8
Suggests: bash-completion
Built-Using: ${built_using%, }
Section: devel
Priority: optional
Description: lock contention profiler for unmodified programs
 lockprof records lock waits, holds and blocking calls in native and Java
 programs through LD_PRELOAD. It says which lock hurts, who held it and why,
 explains deadlocks and starved thread pools, draws flame graphs, and fails
 a CI job when a change puts a blocking call under a lock.
END
    echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
    (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum) >"$root/DEBIAN/md5sums"
}

arrange_files
write_control
find "$root" -type d -exec chmod 755 {} +
dpkg-deb --root-owner-group --build "$root" "$output"
