/* Every report and every option, each declared once. */
#include "pprof/analysis/reports.h"
#include "pprof/cmd/command.h"

#define ORDER "sort,reverse,limit,"
#define SYMBOLS "symbols,skip,"

const struct report reports[] = {
    {.name = "",
     .make = report_default,
     .times_timers = true,
     .help = "an overview, then TAU's flat profiles and summaries",
     .options = ORDER SYMBOLS "names,group,summary,milliseconds,list,locations,dump"},
    {.name = "flat",
     .make = report_flat,
     .times_timers = true,
     .by = "thread|rank",
     .help = "time and counters of each timer, for each thread",
     .options = ORDER SYMBOLS "names,group,by,total,locations"},
    {.name = "callpath",
     .make = report_callpath,
     .times_timers = true,
     .by = "thread|rank",
     .help = "the call tree of each thread",
     .options = ORDER "names,symbols,by,total,depth,threshold,subtree,invert"},
    {.name = "summary",
     .make = report_summary,
     .times_timers = true,
     .help = "each timer over the ranks: mean, extremes, imbalance",
     .options = ORDER SYMBOLS "names,group,locations"},
    {.name = "groups",
     .make = report_groups,
     .times_timers = true,
     .by = "rank|thread",
     .help = "exclusive time by group, such as USER, MPI and IO",
     .options = ORDER "symbols,by,total"},
    {.name = "phases",
     .make = report_phases,
     .times_timers = true,
     .by = "thread|rank",
     .help = "a flat profile for each phase, such as a time step",
     .options = ORDER "names,symbols,group,by,total"},
    {.name = "nodes",
     .make = report_nodes,
     .by = "rank|host",
     .help = "each rank's host, binding, time in MPI and status",
     .options = ORDER "by"},
    {.name = "mpi",
     .make = report_mpi,
     .times_timers = true,
     .help = "MPI routines or call sites: calls, time, bytes, percentiles",
     .options = ORDER SYMBOLS "total,sites"},
    {.name = "comm",
     .make = report_comm,
     .by = "rank|host|size|tag|comm",
     .help = "who sent how much to whom",
     .options = ORDER "by,shade"},
    {.name = "io",
     .make = report_io,
     .help = "MPI-IO, POSIX and stdio calls by file, with bandwidth",
     .options = ORDER "total"},
    {.name = "efficiency",
     .make = report_efficiency,
     .help = "parallel efficiency, load balance, communication and threads",
     .options = ""},
    {.name = "events",
     .make = report_events,
     .by = "thread|rank",
     .help = "statistics of the values given to PROF_EVENT",
     .options = ORDER "names,symbols,by,total"},
    {.name = "info",
     .make = report_info,
     .help = "the run's command, hosts, MPI version and settings",
     .options = ""},
    {.name = "pack",
     .make = report_pack,
     .help = "stores symbols in the run, so that it reads anywhere",
     .options = "symbols,sources"},
    {0},
};

#define OPTION(letter_, name_, kind_, field, value_, ...)                                          \
    {                                                                                              \
        .letter = (letter_), .name = (name_), .kind = OPTION_##kind_,                              \
        .offset = offsetof(struct command, field), .value = (value_), .help = __VA_ARGS__          \
    }

/* TAU's sort flags are short for --sort COLUMN. */
#define SORT_FLAG(letter, column, help) OPTION(letter, "sort", PRESET, query.sort, column, help)

const struct option options[] = {
    OPTION(0, "format", CHOICE, format, "text|csv|json", "CSV and JSON have seconds and bytes",
           .common = true),
    OPTION(0, "ranks", RANKS, query.ranks, "LIST", "only these ranks, as in 0-3,8", .common = true),
    OPTION('f', "prefix", TEXT, prefix, "PREFIX",
           "the folder of the runs, or how their paths begin", .common = true),
    OPTION(0, "raw", SWITCH, raw, NULL, "CSV: no ' before names that look like formulas",
           .common = true),
    OPTION(0, "strict", SWITCH, strict, NULL, "exit with 1 if data is damaged or missing",
           .common = true),
    OPTION('h', "help", SWITCH, help, NULL, "this text; after a report, that report's options",
           .common = true),
    OPTION(0, "version", SWITCH, version, NULL, "the version of profmpi", .common = true),

    OPTION(0, "sort", TEXT, query.sort, "COLUMN", "sort by a column of the CSV, or by a counter"),
    SORT_FLAG('t', "incl_s", "sort by inclusive time"),
    SORT_FLAG('m', "excl_s", "sort by exclusive time"),
    SORT_FLAG('c', "calls", "sort by calls"),
    SORT_FLAG('b', "subrs", "sort by child calls"),
    SORT_FLAG('e', "excl_per_call_s", "sort by exclusive time per call"),
    SORT_FLAG('i', "incl_per_call_s", "sort by inclusive time per call"),
    SORT_FLAG('v', "stddev_s", "sort by standard deviation of exclusive time"),
    OPTION('r', "reverse", SWITCH, query.reverse, NULL, "reverse the order"),
    OPTION('n', "limit", COUNT, query.limit, "N", "only the first N rows of each rank or thread"),
    OPTION(0, "total", SWITCH, query.total, NULL, "add up the ranks and threads"),

    OPTION('s', "summary", SWITCH, query.summary_only, NULL, "only the summaries"),
    OPTION('p', "milliseconds", SWITCH, query.plain_milliseconds, NULL,
           "plain milliseconds rather than h:mm:ss.mmm"),
    OPTION('l', "list", SWITCH, query.list_names, NULL, "only list the timers' names"),
    OPTION('a', "locations", SWITCH, query.locations, NULL,
           "show MPI calls by their source location"),
    OPTION('d', "dump", SWITCH, dump, NULL, "dump unrounded values, as CSV"),

    OPTION(0, "names", CHOICE, query.names, "full|short|merged",
           "drop C++ signatures, or template arguments too"),
    OPTION(0, "group", WORDS, query.groups, "LIST",
           "only timers in these groups; -NAME leaves one out"),
    OPTION(0, "depth", COUNT, query.depth, "N", "only N levels of the tree"),
    OPTION(0, "threshold", PERCENT, query.threshold, "PERCENT",
           "hide branches below this share of the time"),
    OPTION(0, "subtree", TEXT, query.subtree, "NAME", "start the tree at this timer"),
    OPTION(0, "invert", SWITCH, query.invert, NULL, "lead from each timer up to its callers"),
    OPTION(0, "by", TEXT, query.by, "GROUPING", "what a row adds up; each report has its own"),
    OPTION(0, "shade", CHOICE, query.shade, "bytes|messages|min|mean|max", "what the grid shows"),
    OPTION(0, "sites", SWITCH, query.sites, NULL, "split routines by function, file and line"),
    OPTION(0, "skip", WORDS, query.skip, "LIST", "charge calls to the callers of these libraries"),
    OPTION(0, "symbols", PATHS, query.symbol_folders, "FOLDER",
           "also look here for binaries and debug files"),
    OPTION(0, "sources", SWITCH, query.sources, NULL, "store the source files too"),
    {0},
};

bool option_takes_value(const struct option *option)
{
    return option->kind != OPTION_SWITCH && option->kind != OPTION_PRESET;
}

bool report_takes(const struct report *report, const struct option *option)
{
    return option->common || list_has(report->options, option->name);
}

bool list_has(const char *list, const char *word)
{
    while (*list) {
        size_t length = strcspn(list, ",|");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
        list += length + (list[length] != '\0');
    }
    return false;
}
