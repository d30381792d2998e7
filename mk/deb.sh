#!/bin/sh
# Packs the tree that was installed in BUILD/deb/debian/profmpi. Arguments: BUILD VERSION.
set -eu
top=$PWD
cd "$1/deb"
root=debian/profmpi
architecture=$(dpkg --print-architecture)

rm "$root/usr/share/profmpi/installed-files"
mv "$root/usr/share/doc/profmpi/LICENSE" "$root/usr/share/doc/profmpi/copyright"
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
rm -r "$root/usr/share/modulefiles"
gzip -9n "$root"/usr/share/man/man1/*
find "$root" -type f -exec sh -c 'readelf -h "$1" 2>/dev/null | grep -qE "Type: +(DYN|EXEC)"' - {} \; \
    -print >binaries
xargs strip --strip-unneeded <binaries
find "$root" -name '*.so*' -type f -exec chmod 644 {} +

mkdir "$root/DEBIAN"
printf 'Source: profmpi\n\nPackage: profmpi\nArchitecture: any\n' >debian/control
depends=$(xargs dpkg-shlibdeps -O --ignore-missing-info -l"$root/usr/lib" <binaries 2>shlibdeps.log |
    sed -n 's/^shlibs:Depends=//p')
[ -n "$depends" ] || { cat shlibdeps.log >&2 && exit 1; }
# The libraries that are loaded on demand.
recommends=$(sed -n 's/^#define .*_SONAME "\(..*\)"/*\/\1/p' ../config.h | xargs dpkg -S 2>/dev/null |
    cut -d: -f1 | sort -u | paste -sd, | sed 's/,/, /g')

for library in prof profmpi profread; do echo "lib$library 1 profmpi (>= $2)"; done >"$root/DEBIAN/shlibs"
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
cat >"$root/DEBIAN/control" <<END
Package: profmpi
Version: $2
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
Section: devel
Priority: optional
Installed-Size: $(du -sk "$root" | cut -f1)
Depends: $depends
Recommends: libunwind8${recommends:+, $recommends}
Suggests: mpich | openmpi-bin, gnuplot-nox
Description: performance toolkit for MPI programs
 Profiles, traces and samples C, C++, Fortran, Python and Java programs, with
 or without a rebuild, and reports on them in a terminal or a browser.
END
dpkg-deb --root-owner-group --build "$root" "$top/profmpi_$2_$architecture.deb"
