#!/bin/sh
# Builds a tarball elsewhere, installs it under a prefix with a space, deletes the sources, moves the
# tree and profiles a job with it.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -xzf "$1" -C "$work"

cd "$work"/profmpi-*
./configure --prefix="$work/first home" --without-node
make -j"$(nproc)" install >/dev/null
mpi=$(sed -n 's/^MPI_SETS := \([^ ]*\).*/\1/p' build/config.mk)
mpicc=$(sed -n "s/^MPI_${mpi}_CC := //p" build/config.mk)
mpiexec=$(sed -n "s/^MPI_${mpi}_EXEC := //p" build/config.mk)
cd "$work"
rm -rf profmpi-*
tree="$work/second home"
mv "first home" "$tree"

example=$tree/share/profmpi/examples/stencil.c
"$mpicc" -g -O2 -I"$tree/include" -c "$example"
LIBRARY_PATH=$tree/lib LD_RUN_PATH=$tree/lib "$mpicc" stencil.o -o linked -lprofmpi
"$mpicc" -g -O2 -I"$tree/include" -DPROF_DISABLE -c "$example"
"$mpicc" stencil.o -o plain
PATH=$tree/bin:$PATH

"$mpiexec" -n 2 ./linked
pprof flat --strict | grep relax
"$mpiexec" -n 2 profrun --trace ./plain
pprof mpi --sites --strict | grep 'stencil.c:'
pprof export --to html -o run.html
echo "$1 builds, installs and works"
