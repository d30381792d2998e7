/* The reports that set runs beside each other. */
#include <stdlib.h>

#include "pprof/cmd/command.h"
#include "pprof/compare/diff.h"
#include "pprof/db/db.h"
#include "pprof/scaling/model.h"

#define FAILURES_SHOWN 10
#define DB_COMMANDS "add, list, trend, scaling, query or remove"
#define DB_VARIABLE "PPROF_DB"
#define DB_FILE "profmpi.db"

/* -f is one more way to name a run. */
static bool take_prefix(struct command *command, struct words *paths, struct messages *messages)
{
    const char *folder = command->prefix ? command_locate(command, 0, messages) : NULL;
    if (folder)
        LIST_APPEND(paths->list, folder);
    return folder || !command->prefix;
}

static enum exit_status conclude(const struct command *command, struct renderer *renderer,
                                 bool made)
{
    return command_status(command, renderer_flush(renderer) && made, renderer->messages);
}

static void print_failures(struct command *command, const struct map *failures)
{
    const char *label = pool_printf(
        &command->pool, "--fail-above %g failed: ", command->query.comparison.fail_above.value);
    size_t more = print_first_texts(failures, label, FAILURES_SHOWN);
    if (more)
        fprintf(stderr, "pprof: and %zu more, marked in the column `gate`\n", more);
}

static enum exit_status run_diff(struct command *command, struct renderer *renderer)
{
    struct messages *messages = renderer->messages, failures = {0};
    const struct query *query = &command->query;
    struct side sides[2] = {0};
    bool made = take_prefix(command, &command->words, messages) &&
                sides_parse(sides, &command->words, query, &command->pool, messages) &&
                diff_report(sides, query, &renderer->sink, messages, &failures);
    enum exit_status status = conclude(command, renderer, made);
    print_messages(messages);
    if (status != EXIT_NO_REPORT && failures.texts[SEVERITY_WARNING].count) {
        print_failures(command, &failures.texts[SEVERITY_WARNING]);
        status = EXIT_CHECK_FAILED;
    }
    messages_clear(&failures);
    sides_free(sides);
    return status;
}

static enum exit_status run_model(struct command *command, struct renderer *renderer)
{
    struct messages *messages = renderer->messages;
    bool made = take_prefix(command, &command->runs, messages) &&
                model_report(&command->runs, &command->query, &renderer->sink, messages);
    return conclude(command, renderer, made);
}

static const struct db_command {
    const char *name;
    bool (*run)(struct db_task *task);
    size_t most_words;
    const char *options; /* beside --db and the common ones */
} db_commands[] = {
    {"add", db_add, SIZE_MAX, "param,symbols,prefix"},
    {"remove", db_remove, SIZE_MAX, ""},
    {"list", db_list, 0, ORDER "where,param"},
    {"trend", db_trend, 1, ORDER "where,param,metric,inclusive"},
    {"scaling", db_scaling, 1, "where,param,inclusive,weak,size"},
    {"query", db_query, SIZE_MAX, ""},
};

static const struct db_command *find_db_command(const struct words *words,
                                                struct messages *messages)
{
    struct suggestion suggestion = {.word = words->list.count ? words->list.items[0] : ""};
    for (size_t i = 0; i < COUNT_OF(db_commands); i++) {
        if (strcmp(db_commands[i].name, suggestion.word) == 0)
            return &db_commands[i];
        suggestion_consider(&suggestion, db_commands[i].name);
    }
    if (suggestion.best && *suggestion.word)
        messages_add(messages, SEVERITY_ERROR, "db has no command '%s'; did you mean '%s'?",
                     suggestion.word, suggestion.best);
    else
        messages_add(messages, SEVERITY_ERROR,
                     "db takes a command first: " DB_COMMANDS "; see `pprof db --help`");
    return NULL;
}

static bool fits_db_command(const struct command *command, const struct db_command *chosen,
                            struct messages *messages)
{
    if (command->query.ranks.ranges.count)
        return FAIL(messages, "db keeps whole runs; --where ranks=N chooses them by their size");
    for (size_t i = 0; i < command->given.count; i++) {
        const struct option *option = &options[command->given.items[i]];
        bool is_general =
            option->common ? strcmp(option->name, "prefix") != 0 : strcmp(option->name, "db") == 0;
        if (!is_general && !list_has(chosen->options, option->name))
            return FAIL(messages, "db %s does not take --%s; see `pprof db --help`", chosen->name,
                        option->name);
    }
    return command->words.list.count - 1 <= chosen->most_words ||
           FAIL(messages,
                "db %s does not take '%s'; --where KEY=VALUE chooses runs, and --db FILE the "
                "database",
                chosen->name, command->words.list.items[1 + chosen->most_words]);
}

static const char *database_path(const struct query *query)
{
    const char *variable = getenv(DB_VARIABLE);
    if (query->comparison.database)
        return query->comparison.database;
    return variable && *variable ? variable : DB_FILE;
}

static enum exit_status run_db(struct command *command, struct renderer *renderer)
{
    struct messages *messages = renderer->messages;
    const struct db_command *chosen = find_db_command(&command->words, messages);
    if (!chosen || !fits_db_command(command, chosen, messages) ||
        !take_prefix(command, &command->words, messages))
        return EXIT_NO_REPORT;
    struct db_task task = {
        .words = command->words.list.items + 1,
        .word_count = command->words.list.count - 1,
        .query = &command->query,
        .sink = &renderer->sink,
        .messages = messages,
        .connection = {.path = database_path(&command->query), .messages = messages}};
    bool done = chosen->run(&task);
    connection_close(&task.connection);
    pool_free(&task.pool);
    return conclude(command, renderer, done);
}

static const struct report family_reports[] = {
    {.name = "diff",
     .run = run_diff,
     .reads_own_words = true,
     .by = "routine|path|site",
     .help = "what changed between two runs or two ranks; a gate for CI",
     .usage = "Usage: pprof diff A B              two runs\n"
              "       pprof diff [FOLDER]         its two newest runs\n"
              "       pprof diff [RUN] 0 1        two ranks\n"
              "       pprof diff A... vs B...     repeated runs, to tell change from noise\n",
     .options = ORDER "symbols,names,group,by,metric,inclusive,statistic,all,fail-above,gate,"
                      "ignore-below"},
    {.name = "model",
     .run = run_model,
     .joins_runs = true,
     .help = "scaling formulas from small runs, and a prediction for a large one",
     .usage = "Usage: pprof model RUN... [--at ranks=64,n=8000] [--metric time|heap]\n"
              "\n"
              "The runs differ in ranks or in `profrun --param NAME=VALUE`. A single folder\n"
              "stands for all of its runs.\n",
     .options = ORDER SYMBOLS "names,group,metric,inclusive,all,at,where,param"},
    {.name = "db",
     .is_action = true,
     .run = run_db,
     .reads_own_words = true,
     .takes_no_window = true,
     .help = "many runs in one SQLite file: lists, trends, speed-up and SQL",
     .usage = "Usage: pprof db add [RUN...]       also all the runs in a folder\n"
              "       pprof db list               the runs, oldest first\n"
              "       pprof db trend [TIMER]      a timer, or the whole, from run to run\n"
              "       pprof db scaling [TIMER]    speed-up and efficiency over rank counts\n"
              "       pprof db query [SQL ARG...] read-only SQL; alone, it lists the tables\n"
              "       pprof db remove ID...\n",
     .options = ORDER "symbols,db,where,param,metric,inclusive,weak,size"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "metric", TEXT, query.comparison.metric, "NAME",
           "time, calls, bytes, io, heap or a counter"),
    OPTION(0, "inclusive", SWITCH, query.comparison.inclusive, NULL,
           "count what a timer calls as its own"),
    OPTION(0, "statistic", CHOICE, query.comparison.statistic, "mean|max|sum",
           "what to take over the ranks"),
    OPTION(0, "all", SWITCH, query.comparison.all_runs, NULL,
           "every run in a folder, not just the newest"),
    OPTION(0, "fail-above", NUMBER, query.comparison.fail_above, "PERCENT",
           "exit with 1 if the total or a row grew by more"),
    OPTION(0, "gate", CHOICE, query.comparison.gate, "all|total", "what --fail-above judges"),
    OPTION(0, "ignore-below", NUMBER, query.comparison.ignore_below, "AMOUNT",
           "growth that never fails: seconds, bytes or a count"),
    OPTION(0, "at", WORDS, query.comparison.at, "NAME=VALUE,...", "the scale to predict"),
    OPTION(0, "where", PATHS, query.comparison.conditions, "KEY=VALUE",
           "only such runs; also != < <= > >= and ~PATTERN"),
    OPTION(0, "param", PATHS, query.comparison.parameters, "NAME=VALUE",
           "only runs with this parameter; db add: give it"),
    OPTION(0, "db", TEXT, query.comparison.database, "FILE",
           "default: $" DB_VARIABLE ", or " DB_FILE),
    OPTION(0, "weak", SWITCH, query.comparison.weak, NULL,
           "scaling: the problem grows with the ranks"),
    OPTION(0, "size", TEXT, query.comparison.size_parameter, "NAME",
           "weak scaling: the parameter that grows so"),
    {0},
};

const struct family comparison_family = {family_reports, family_options};
