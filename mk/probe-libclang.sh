# shellcheck shell=sh disable=SC2154,SC2086 # configure sets the options; flags are lists of words
# Finds libclang, for `profcc --source`. LLVM_CONFIG names one that is in no usual place.

# libclang_in PREFIX: whether its library links, and its own C headers are there.
libclang_in() {
    for libclang_folder in "$1/lib64" "$1/lib"; do
        [ -e "$libclang_folder/libclang.so" ] || continue
        libclang_include="-idirafter $1/include"
        libclang_libs="-L$libclang_folder -Wl,-rpath,$libclang_folder -lclang"
        libclang_headers=$(printf '%s\n' "$1"/lib*/clang/*/include/stddef.h | sort -V | tail -n 1)
        [ -f "$libclang_headers" ] &&
            links libclang clang-c/Index.h 'return !clang_getCursorPrintingPolicy(clang_getNullCursor());' \
                $libclang_include $libclang_libs && return
    done
    return 1
}

probe_libclang() {
    for root in $("${LLVM_CONFIG:-llvm-config}" --prefix 2>/dev/null) \
        $(printf '%s\n' /usr/lib/llvm-* | sort -rV) /usr /usr/local; do
        if [ "$want_libclang" != no ] && libclang_in "$root"; then
            define HAVE_LIBCLANG 1
            define LIBCLANG_HEADERS "\"$(dirname "$libclang_headers")\""
            setting LIBCLANG_CPPFLAGS "$libclang_include"
            setting LIBCLANG_LIBS "$libclang_libs"
            summarise libclang "$libclang_folder"
            return
        fi
    done
    absent libclang "$want_libclang" 'no profcc --source' libclang-dev
}
