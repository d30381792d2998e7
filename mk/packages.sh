# shellcheck shell=sh disable=SC2154 # configure sets the options
# The Debian and Ubuntu packages behind `configure --install-deps`.

build_packages='gcc make binutils libc6-dev python3 python3-pycparser libxxhash-dev gfortran
mpich libmpich-dev openmpi-bin libopenmpi-dev libpapi-dev libdwarf-dev libelf-dev libunwind8
libomp-dev libzstd-dev libexpat1-dev libsilo-dev libotf2-trace-dev zlib1g-dev libcapstone-dev libclang-dev
default-jdk-headless libsqlite3-dev libmicrohttpd-dev'
test_packages='g++ clang llvm dwz libc6-dbg cmake locales libcmocka-dev python3-pytest python3-pytest-xdist
python3-xxhash
scalapack-mpi-test netpipe-mpich2 lammps hpcc python3-mpi4py iproute2 gdb valgrind gnuplot-nox
libjemalloc2 heaptrack otf2-tools uftrace linux-perf chromium chromium-headless-shell pkg-config
environment-modules zsh groff-base python3-pandas autoconf zstd'
dev_packages='clang-format clang-tidy flake8 mypy shellcheck eztrace libclang-rt-dev'

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# install_packages yes|dev
install_packages() {
    packages="$build_packages $test_packages"
    # Debian's npm would remove a Node from elsewhere.
    [ "$want_node" = no ] || command -v npm >/dev/null || packages="$packages nodejs npm"
    [ "$1" != dev ] || packages="$packages $dev_packages"
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        printf "This system has no apt. Install its equivalents of these Debian packages.\n"
        printf 'To build:\n%s\nTo test:\n%s\n\n' "$build_packages nodejs npm" "$test_packages"
        return
    fi
    missing=
    for package in $packages; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    [ "$(id -u)" = 0 ] || command -v sudo >/dev/null ||
        fail "installing needs root or sudo. Run ./configure without --install-deps to build with what is here, or ask for: apt-get install$missing"
    as_root apt-get update -qq || echo "configure: apt-get update failed; trying the lists at hand" >&2
    # Not every release has every test program. A test that lacks one is skipped.
    wanted=$missing missing=
    for package in $wanted; do
        if apt-cache show "$package" 2>/dev/null | grep -q '^Version:'; then
            missing="$missing $package"
        else
            echo "configure: this system has no package $package" >&2
        fi
    done
    echo "Installing:$missing"
    # shellcheck disable=SC2086 # a list of words
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing ||
        fail "apt-get could not install$missing. Mend that, or run ./configure without --install-deps."
}
