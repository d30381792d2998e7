#!/bin/sh
# Builds and profiles a program with each compiler, and with each optional part left out.
# LIBDWARF2 may name the prefix of libdwarf 2, to build with that too.
set -eu
folder=$1

try() {
    echo "== $*"
    ./configure --build-dir="$folder" CFLAGS='-O0 -Werror' "$@" >/dev/null
    make -j"$(nproc)" BUILD="$folder" >/dev/null
    "$folder/bin/profrun" -o "$folder/runs" true
    "$folder/bin/pprof" --strict "$folder/runs" | grep -q application
}

try CC=gcc
try CC=clang
for part in $(./configure --help | sed '1,/one of:/d'); do
    try "--without-$part"
done
[ -z "${LIBDWARF2:-}" ] || try "--with-libdwarf=$LIBDWARF2"
echo 'All builds work.'
