#!/bin/sh
# Starts the network benchmark that was built for the launcher's MPI.
set -eu

programs=$(dirname "$(readlink -f "$0")")/../lib/profmpi/profmachine-

built() {
    for program in "$programs"*; do printf ' %s' "${program#"$programs"}"; done
}

usage() {
    cat <<EOF
Usage: profmachine [--mpi NAME] [-o FILE]

Measures latency, bandwidth and the eager limit, and writes a machine file for
pprof predict --machine. Start it with mpiexec, with two ranks on the first host
and, to measure between hosts too, one on another. It takes a few seconds.

Options:
  --mpi NAME  the MPI to use, if the launcher does not tell:$(built)
  -o FILE     where to write, instead of the standard output
EOF
}

mpi='' output=''
while [ $# -gt 0 ]; do
    case $1:$# in
    -h:* | --help:*) usage && exit ;;
    --mpi:1 | -o:1) echo "profmachine: $1 needs a value" >&2 && exit 2 ;;
    --mpi:*) mpi=$2 && shift ;;
    -o:*) output=$2 && shift ;;
    *) echo "profmachine: unknown argument '$1'; see profmachine --help" >&2 && exit 2 ;;
    esac
    shift
done

if [ -z "$mpi" ] && [ -n "${OMPI_COMM_WORLD_RANK:-}" ]; then mpi=openmpi; fi
if [ -z "$mpi" ]; then mpi=$(built | cut -d ' ' -f 2); fi
if [ ! -x "$programs$mpi" ]; then
    echo "profmachine: profmpi was built for$(built), and not for $mpi; compile" \
        "share/profmpi/machines/profmachine.c with that MPI's mpicc" >&2
    exit 2
fi
exec "$programs$mpi" ${output:+-o "$output"}
