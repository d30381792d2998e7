# shellcheck shell=sh disable=SC2154,SC2086 # configure sets the options; flags are lists of words
# Probes for the compiler and libraries. Each one is logged in BUILD/config.log.

start_probing() {
    log=$build/config.log
    scratch=$build/probe
    mkdir -p "$scratch" || fail "cannot make the folder $build; name another with --build-dir"
    : >"$log"
    : >"$scratch/config.mk"
    : >"$scratch/config.h"
    summary=
}

# An unchanged file keeps its date, so that make has nothing to do.
finish_probing() {
    for file in config.mk config.h; do
        cmp -s "$scratch/$file" "$build/$file" || cp "$scratch/$file" "$build/$file"
    done
    rm -rf "$scratch"
    printf 'profmpi is configured (probes are logged in %s):\n%s' "$log" "$summary"
}

setting() {
    printf '%s := %s\n' "$1" "$(printf %s "$2" | sed 's/\$/$$/g; s/#/\\#/g')" >>"$scratch/config.mk"
}

define() {
    printf '#define %s %s\n' "$1" "$2" >>"$scratch/config.h"
}

summarise() {
    summary=$summary$(printf '  %-10s %s' "$1" "$2")$newline
}

logged() {
    printf '$ %s\n' "$*" >>"$log"
    "$@" >"$scratch/output" 2>&1 </dev/null
    status=$?
    cat "$scratch/output" >>"$log"
    printf '=> exit %s\n\n' "$status" >>"$log"
    return "$status"
}

# write_probe WHAT HEADERS STATEMENTS
write_probe() {
    {
        for header in $2; do printf '#include <%s>\n' "$header"; done
        printf 'int main(void) { %s }\n' "$3"
    } >"$scratch/probe.c"
    printf '### %s\n' "$1" | cat - "$scratch/probe.c" >>"$log"
}

# links WHAT HEADERS STATEMENTS [FLAGS...]
links() {
    write_probe "$1" "$2" "$3"
    shift 3
    logged $CC $CPPFLAGS $CFLAGS "$scratch/probe.c" -o "$scratch/probe" $LDFLAGS "$@"
}

# The file that defines SYMBOL, from the output of the last link with -Wl,-y,SYMBOL.
defining_file() {
    sed -n "s/: \(shared \)\{0,1\}definition of $1\$//p" "$scratch/output" |
        sed 's/^[^ ]*ld[^ /]*: //; s/(.*)$//' | head -n 1
}

# absent NAME WANTED CONSEQUENCE PACKAGES
absent() {
    case $2 in
    yes) fail "$1 was asked for but does not work here; install $4 (details are in $log)" ;;
    no) summarise "$1" "left out: $3" ;;
    *) summarise "$1" "not found: $3; install $4" ;;
    esac
}

probe_compiler() {
    links 'a C11 compiler' stdatomic.h 'static _Thread_local int zero; return zero;' -std=c11 ||
        fail "'$CC $CFLAGS' cannot build a C11 program; set CC, or use --install-deps (details are in $log)"
    links xxHash xxhash.h 'return (int)XXH64("", 0, 0);' -DXXH_INLINE_ALL ||
        fail "xxhash.h is missing; install libxxhash-dev, or name its folder with CPPFLAGS=-IDIR"
    setting CC "$CC"
    setting CFLAGS "$CFLAGS"
    setting CPPFLAGS "$CPPFLAGS"
    setting LDFLAGS "$LDFLAGS"
    summarise compiler "$CC $CFLAGS"
}

probe_fortran() {
    echo '### gfortran' >>"$log"
    if [ "$want_fortran" != no ] && logged gfortran -fsyntax-only "-J$scratch" api/prof.f90; then
        setting FC gfortran
        summarise Fortran 'prof.mod for gfortran'
    else
        setting FC ''
        summarise Fortran 'no prof.mod; compile include/prof.f90 with your own compiler'
    fi
}

# The first Python that has the modules. One from pyenv or conda often hides the system's.
python_with() {
    for python in "${PYTHON:-}" python3 /usr/bin/python3; do
        [ -n "$python" ] && logged "$python" -c "import $1" && echo "$python" && return
    done
}

probe_python() {
    echo '### Python' >>"$log"
    generator_python=$(python_with pycparser)
    setting PYTHON "$generator_python"
    setting TEST_PYTHON "$(python_with 'pytest, xxhash, pycparser')"
}

probe_papi() {
    papi_include=${papi_prefix:+-isystem $papi_prefix/include}
    if [ "$want_papi" != no ] &&
        links PAPI papi.h 'return PAPI_library_init(PAPI_VER_CURRENT);' $papi_include \
            ${papi_prefix:+-L$papi_prefix/lib -L$papi_prefix/lib64} -lpapi -Wl,-y,PAPI_library_init; then
        library=$(defining_file PAPI_library_init)
        soname=$(objdump -p "$library" | sed -n 's/^ *SONAME *//p')
        if [ -n "$soname" ]; then
            define HAVE_PAPI 1
            define PAPI_SONAME "\"$soname\""
            define PAPI_FOLDER "\"$(cd "$(dirname "$library")" && pwd -P)\""
            setting PAPI_CPPFLAGS "$papi_include"
            summarise PAPI "$soname, loaded when counters are asked for"
            return
        fi
    fi
    absent PAPI "$want_papi" "only cpu_time and the kernel's generic counters" libpapi-dev
}

probe_libdwarf() {
    root=${libdwarf_prefix:-/usr}
    dwarf_libs="${libdwarf_prefix:+-L$root/lib -Wl,-rpath,$root/lib }-ldwarf -lelf"
    for folder in libdwarf-2 libdwarf-0 libdwarf .; do
        dwarf_include="-isystem $root/include/$folder${libdwarf_prefix:+ -idirafter $root/include}"
        if [ "$want_libdwarf" != no ] && [ -f "$root/include/$folder/libdwarf.h" ] &&
            links libdwarf 'dwarf.h libdwarf.h gelf.h' \
                'return !dwarf_errmsg(0) + !elf_version(EV_CURRENT);' $dwarf_include $dwarf_libs; then
            define HAVE_LIBDWARF 1
            setting DWARF_CPPFLAGS "$dwarf_include"
            setting DWARF_LIBS "$dwarf_libs"
            summarise libdwarf "$root/include/$folder"
            return
        fi
    done
    absent libdwarf "$want_libdwarf" 'call sites are shown as module and offset' \
        'libdwarf-dev and libelf-dev'
}

# The header comes with LLVM's runtime, among clang's own, so its folder is searched last.
probe_ompt() {
    for folder in /usr/include /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include; do
        if [ "$want_ompt" != no ] && [ -f "$folder/omp-tools.h" ] &&
            links OMPT 'stddef.h stdint.h omp-tools.h' 'return ompt_scope_begin;' -idirafter "$folder"; then
            define HAVE_OMPT 1
            setting OMPT_CPPFLAGS "-idirafter $folder"
            summarise OMPT "$folder/omp-tools.h"
            return
        fi
    done
    absent OMPT "$want_ompt" "OpenMP's regions and waits are not measured" libomp-dev
}

# probe_library NAME WANTED HEADER SYMBOL 'FLAGS...' PACKAGE CONSEQUENCE
# Defines HAVE_NAME and NAME_SONAME, and sets NAME_LIBS to the first of the flags that links.
probe_library() {
    upper=$(echo "$1" | tr '[:lower:]' '[:upper:]')
    for flag in $5; do
        if [ "$2" != no ] &&
            links "$1" "$3" "void (*volatile used)(void) = (void (*)(void))$4; return !used;" "$flag" \
                -Wl,--allow-shlib-undefined "-Wl,-y,$4"; then
            soname=$(objdump -p "$(defining_file "$4")" | sed -n 's/^ *SONAME *//p')
            define "HAVE_$upper" 1
            define "${upper}_SONAME" "\"$soname\""
            setting "${upper}_LIBS" "$flag"
            summarise "$1" "${soname:-$flag}"
            return
        fi
    done
    absent "$1" "$2" "$7" "$6"
}

probe_plain_libraries() {
    probe_library zstd "$want_zstd" zstd.h ZSTD_compress -lzstd libzstd-dev 'streams are not compressed'
    probe_library expat "$want_expat" expat.h XML_Parse -lexpat libexpat1-dev 'tauprofile.xml is not read'
    probe_library silo "$want_silo" silo.h DBPutQuadmesh '-lsiloh5 -lsilo' libsilo-dev 'no export for VisIt'
    probe_library otf2 "$want_otf2" otf2/otf2.h OTF2_GlobalDefWriter_WriteInterComm \
        '-lotf2 -lopen-trace-format2' libotf2-trace-dev 'OTF2 is neither read nor written'
    probe_library zlib "$want_zlib" zlib.h gzopen -lz zlib1g-dev '.prv.gz is not read'
    probe_library capstone "$want_capstone" capstone/capstone.h cs_open -lcapstone libcapstone-dev \
        'profrun --functions cannot patch a binary'
    probe_library sqlite "$want_sqlite" sqlite3.h sqlite3_open_v2 -lsqlite3 libsqlite3-dev 'no pprof db'
    probe_library microhttpd "$want_microhttpd" microhttpd.h MHD_start_daemon -lmicrohttpd \
        libmicrohttpd-dev 'no pprof view'
}
