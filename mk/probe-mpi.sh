# shellcheck shell=sh disable=SC2154,SC2086 # configure sets the options; flags are lists of words
# Finds the MPIs. Each one gets a wrapper set, described in config.mk as MPI_<set>_<property>.

# sibling WRAPPER NAMES...: a program of the same MPI, such as mpiexec.mpich for mpicc.mpich.
sibling() {
    folder=$(dirname "$1") base=$(basename "$1")
    shift
    case $base in
    *.*) suffix=.${base#*.} ;;
    *) suffix= ;;
    esac
    for name; do
        [ -x "$folder/$name$suffix" ] && echo "$folder/$name$suffix" && return
    done
}

# Runs a compiler wrapper. Some name a compiler that is not installed; then ours stands in.
wrapped() {
    logged "$@" || logged env MPICH_CC="$CC" OMPI_CC="$CC" MPICH_FC=gfortran OMPI_FC=gfortran "$@"
}

# Sets mpi_abi, mpi_include and mpi_library, or fails.
inspect_mpi() {
    write_probe "MPI through $1" mpi.h 'return PMPI_Init(0, 0);'
    wrapped "$1" "$scratch/probe.c" -o "$scratch/probe" -Wl,-y,PMPI_Init || return
    mpi_library=$(readlink -f "$(defining_file PMPI_Init)") || return
    wrapped "$1" -M "$scratch/probe.c" || return
    mpi_include=$(dirname "$(tr ' ' '\n' <"$scratch/output" | grep '/mpi\.h$' | head -n 1)")
    if links 'is it Open MPI?' mpi.h 'return OPEN_MPI;' -isystem "$mpi_include"; then
        mpi_abi=openmpi
    elif links "has it MPICH's ABI?" mpi.h '_Static_assert(MPI_COMM_WORLD == 0x44000000, "");' \
        -isystem "$mpi_include"; then
        mpi_abi=mpich
    else
        mpi_abi=other
    fi
}

# fortran_library FORTRAN_WRAPPER DECLARATION SYMBOL...: the library behind one binding.
fortran_library() {
    printf 'program probe\n%s\ninteger :: error\ncall MPI_Finalize(error)\nend\n' "$2" \
        >"$scratch/probe.f90"
    wrapped "$1" "$scratch/probe.f90" -o "$scratch/probe" "-Wl,-y,$3" &&
        readlink -f "$(defining_file "$3")"
}

describe_fortran() {
    case $(basename "$2") in
    cc) mpifort=$(sibling "$2" ftn) ;;
    mpiicc | mpiicx) mpifort=$(sibling "$2" mpiifx mpiifort) ;;
    *) mpifort=$(sibling "$2" mpifort mpif90) ;;
    esac
    fortran_libraries=
    if [ "$want_fortran" != no ] && [ -n "$mpifort" ]; then
        echo "### Fortran through $mpifort" >>"$log"
        fortran_libraries=$({
            fortran_library "$mpifort" "include 'mpif.h'" mpi_finalize_
            fortran_library "$mpifort" 'use mpi_f08' mpi_finalize_f08_
        } | uniq | xargs)
    fi
    setting "MPI_$1_FC" "${fortran_libraries:+$mpifort}"
    setting "MPI_$1_FORTRAN_LIBRARIES" "$fortran_libraries"
}

add_mpi() {
    case "$mpi_libraries " in *" $mpi_library "*) return ;; esac
    mpi_libraries="$mpi_libraries $mpi_library"
    set_name=$mpi_abi number=1
    while echo "$mpi_sets " | grep -q " $set_name "; do
        number=$((number + 1)) set_name=$mpi_abi$number
    done
    mpi_sets="$mpi_sets $set_name"
    mpi_set_rows="$mpi_set_rows{\"$set_name\", \"$mpi_abi\", \"$mpi_library\"}, "
    setting "MPI_${set_name}_CC" "$1"
    mpicxx=$(sibling "$1" mpicxx mpic++ mpiicpx mpiicpc CC)
    setting "MPI_${set_name}_CXX" "$mpicxx"
    setting "MPI_${set_name}_EXEC" "$(sibling "$1" mpiexec mpirun)"
    setting "MPI_${set_name}_INCLUDE" "$mpi_include"
    setting "MPI_${set_name}_LIBRARY" "$mpi_library"
    describe_fortran "$set_name" "$1"
    compilers="\"$1\", \"$mpicxx\", \"$mpifort\""
    mpi_compiler_rows="$mpi_compiler_rows{\"$set_name\", \"$mpi_abi\", {$compilers}}, "
    if [ -n "$fortran_libraries" ]; then languages='C and Fortran'; else languages='no Fortran'; fi
    summarise MPI "$set_name: $1 ($languages)"
}

# Plain mpicc may be any MPI's, so MPICH's ABI is looked for in a pass of its own.
add_installed_mpis() {
    for wanted_abi in mpich any; do
        for candidate in mpicc.mpich mpicc.openmpi mpicc /usr/lib64/mpich/bin/mpicc \
            /usr/lib64/openmpi/bin/mpicc ${CRAY_MPICH_DIR:+cc}; do
            path=$(command -v "$candidate") || continue
            inspect_mpi "$path" || continue
            [ "$wanted_abi" = any ] || [ "$wanted_abi" = "$mpi_abi" ] || continue
            add_mpi "$path"
        done
    done
}

add_named_mpis() {
    while IFS= read -r candidate; do
        [ -n "$candidate" ] || continue
        path=$(command -v "$candidate")
        [ -f "$path" ] ||
            fail "--with-mpi=$candidate: no such program; name the C compiler wrapper, as in DIR/bin/mpicc"
        case $path in /*) ;; *) path=$PWD/$path ;; esac
        inspect_mpi "$path" ||
            fail "--with-mpi=$candidate cannot build an MPI program (details are in $log)"
        add_mpi "$path"
    done <<EOF
$mpi_wrappers
EOF
}

probe_mpis() {
    mpi_sets='' mpi_set_rows='' mpi_compiler_rows='' mpi_libraries=''
    if [ "$want_mpi" != no ]; then
        if [ -n "$mpi_wrappers" ]; then add_named_mpis; else add_installed_mpis; fi
    fi
    if [ -z "$mpi_sets" ]; then
        absent MPI "$want_mpi" 'libprofmpi is not built' 'libmpich-dev, or give --with-mpi=MPICC'
        return
    fi
    [ -n "$generator_python" ] ||
        fail "the MPI wrappers need Python 3 with pycparser; install python3-pycparser, or set PYTHON"
    setting MPI_SETS "${mpi_sets# }"
    define MPI_SET_ROWS "$mpi_set_rows"
    define MPI_COMPILER_ROWS "$mpi_compiler_rows"
}
