# shellcheck shell=bash
# Completes pprof, profrun and the compiler wrappers in bash. The words come from their --help.

_profmpi_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]}")
}

_profmpi_options() {
    sed -n 's/^ *\(-., \)\{0,1\}\(--[a-z][a-z-]*\).*/\2/p'
}

_profmpi_pprof() {
    local current=$2 previous=$3 reports report='' word help choices
    reports=$("$1" --help | sed -n '/^Reports:/,/^$/s/^  \([a-z][a-z]*\).*/\1/p')
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ -z $report && $'\n'$reports$'\n' == *$'\n'"$word"$'\n'* ]] && report=$word
    done
    help=$("$1" ${report:+"$report"} --help)
    if [[ $previous =~ ^--[a-z-]+$ ]]; then
        choices=$(sed -n "s/^ *\(-., \)\{0,1\}$previous \([a-z0-9]*|[a-z0-9|]*\).*/\2/p" <<<"$help")
    fi
    if [[ -n $choices ]]; then
        _profmpi_offer "${choices//|/ }"
    elif [[ $current == -* ]]; then
        _profmpi_offer "$(_profmpi_options <<<"$help")"
    elif [[ -z $report ]]; then
        _profmpi_offer "$reports"
    fi
}

_profmpi_profrun() {
    if [[ $2 == -* ]]; then
        _profmpi_offer "$("$1" --help | _profmpi_options)"
    fi
}

# Words with one dash are the compiler's.
_profmpi_profcc() {
    if [[ $2 == --* ]]; then
        _profmpi_profrun "$@"
    fi
}

complete -o default -F _profmpi_pprof pprof profmpi
complete -o default -F _profmpi_profrun profrun
complete -o default -F _profmpi_profcc profcc profcxx proffc
