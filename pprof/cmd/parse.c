/* Reads the command line. Options may stand anywhere. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "pprof/cmd/command.h"
#include "pprof/util/folder.h"

struct parser {
    struct command *command;
    struct messages *messages;
    char **next, **end;
    bool seen_word;
    LIST(size_t) used; /* rows of the options */
};

static const char *spelling_of(struct parser *parser, const struct option *option)
{
    struct pool *pool = &parser->command->pool;
    return option->letter ? pool_printf(pool, "-%c", option->letter)
                          : pool_printf(pool, "--%s", option->name);
}

static bool parse_count(const char *text, size_t *count)
{
    char *end;
    *count = strtoul(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && *count > 0;
}

static bool parse_percent(const char *text, double *percent)
{
    char *end;
    *percent = strtod(text, &end);
    return end > text && (!*end || strcmp(end, "%") == 0) && *percent >= 0 && *percent <= 100;
}

static bool parse_seconds(const char *text, struct optional_real *seconds)
{
    char *end;
    *seconds = (struct optional_real){strtod(text, &end), true};
    return end > text && (!*end || strcmp(end, "s") == 0) && seconds->value >= 0 &&
           isfinite(seconds->value);
}

static void add_words(struct words *words, const char *text, const char *separators,
                      struct pool *pool)
{
    char *rest = pool_copy(pool, text, strlen(text));
    for (const char *word; (word = strsep(&rest, separators));)
        if (*word)
            LIST_APPEND(words->list, word);
}

/* Returns NULL, or what the value should have been. */
static const char *store(struct command *command, const struct option *option, const char *value)
{
    void *field = (char *)command + option->offset;
    switch (option->kind) {
    case OPTION_SWITCH:
        *(bool *)field = true;
        return NULL;
    case OPTION_COUNT:
        return parse_count(value, field) ? NULL : "a whole number from 1 up";
    case OPTION_PERCENT:
        return parse_percent(value, field) ? NULL : "a percentage from 0 to 100";
    case OPTION_SECONDS:
        return parse_seconds(value, field) ? NULL : "a number of seconds, such as 2.5";
    case OPTION_RANKS:
        return rank_set_parse(field, value) ? NULL : "ranks such as 0-3,8";
    case OPTION_WORDS:
    case OPTION_PATHS:
        add_words(field, value, option->kind == OPTION_WORDS ? "," : "", &command->pool);
        return NULL;
    default:
        *(const char **)field = value;
        return option->kind == OPTION_CHOICE && !list_has(option->value, value) ? option->value
                                                                                : NULL;
    }
}

/* The next long option with this name, from `first` on. */
static const struct option *find_from(const struct option *first, const char *name)
{
    for (const struct option *option = first; option->name; option++)
        if (option->kind != OPTION_PRESET && strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

/* --to is both the end of a window and the format of an export. */
static const struct option *meaning_for(const struct parser *parser, const struct option *option,
                                        const char *value)
{
    const struct option *other = find_from(option + 1, option->name);
    bool may_be_meant =
        other && (!parser->seen_word || report_takes(parser->command->report, other));
    return may_be_meant && isalpha((unsigned char)*value) ? other : option;
}

/* `attached` is a value that was part of the option's own word, or NULL. */
static bool apply(struct parser *parser, const struct option *option, const char *attached)
{
    const char *spelling = spelling_of(parser, option);
    const char *value = attached;
    if (!option_takes_value(option)) {
        if (attached)
            return FAIL(parser->messages, "--%s takes no value", option->name);
        value = option->value;
    } else if (!attached) {
        if (parser->next == parser->end)
            return FAIL(parser->messages, "%s needs a value: %s %s", spelling, spelling,
                        option->value);
        value = *parser->next++;
    }
    if (option->kind == OPTION_SECONDS)
        option = meaning_for(parser, option, value);
    const char *expected = store(parser->command, option, value);
    if (expected)
        return FAIL(parser->messages, "%s takes %s, not '%s'", spelling, expected, value);
    LIST_APPEND(parser->used, (size_t)(option - options));
    return true;
}

static const struct option *find_long(const char *name)
{
    return find_from(options, name);
}

static bool reject_option(struct parser *parser, const char *word, const char *name)
{
    struct suggestion suggestion = {.word = name};
    for (const struct option *option = options; option->name && strlen(name) > 1; option++)
        suggestion_consider(&suggestion, option->name);
    if (suggestion.best)
        return FAIL(parser->messages, "unknown option %s; did you mean --%s?", word,
                    suggestion.best);
    return FAIL(parser->messages, "unknown option %s; `pprof --help` lists the options", word);
}

static bool parse_long(struct parser *parser, const char *word)
{
    size_t length = strcspn(word, "=");
    const char *spelt = pool_copy(&parser->command->pool, word, length);
    const struct option *option = find_long(spelt + 2);
    if (!option)
        return reject_option(parser, spelt, spelt + 2);
    return apply(parser, option, word[length] ? word + length + 1 : NULL);
}

static bool parse_letters(struct parser *parser, const char *word)
{
    /* Many a long option with one dash, such as -sites, would pass for a row of TAU's flags. */
    if (find_long(word + 1))
        return reject_option(parser, word, word + 1);
    for (const char *letter = word + 1; *letter; letter++) {
        const struct option *option = options;
        while (option->name && option->letter != *letter)
            option++;
        if (!option->name)
            return reject_option(parser, word, word + 1);
        if (option_takes_value(option))
            return apply(parser, option, letter[1] ? letter + 1 : NULL);
        apply(parser, option, NULL);
    }
    return true;
}

static void hint_at_folder(struct parser *parser, const char *word, const char *meaning)
{
    if (is_folder(word))
        messages_add(parser->messages, SEVERITY_HINT,
                     "'%s' is taken as a %s; write ./%s for the folder", word, meaning, word);
}

static bool reject_word(struct parser *parser, const char *word)
{
    const struct report *chosen = parser->command->report;
    if (chosen->takes)
        return FAIL(parser->messages, "no folder is called '%s', and `pprof %s` takes %s", word,
                    chosen->name, chosen->takes);
    struct suggestion suggestion = {.word = word};
    for (const struct report *report = reports + 1; report->name; report++)
        suggestion_consider(&suggestion, report->name);
    if (suggestion.best && suggestion.distance == 0 && parser->seen_word)
        return FAIL(parser->messages, "the report comes first, as in `pprof %s RUN`", word);
    if (suggestion.best)
        return FAIL(parser->messages, "no report or folder is called '%s'; did you mean '%s'?",
                    word, suggestion.best);
    return FAIL(parser->messages,
                "no report or folder is called '%s'; `pprof --help` lists the reports", word);
}

static bool parse_word(struct parser *parser, const char *word)
{
    struct command *command = parser->command;
    for (const struct report *report = reports + 1; report->name && !parser->seen_word; report++) {
        if (strcmp(report->name, word) == 0) {
            command->report = report;
            hint_at_folder(parser, word, "report");
            return true;
        }
    }
    if (*word && !word[strspn(word, "0123456789")]) {
        hint_at_folder(parser, word, "rank");
        return rank_set_parse(&command->query.ranks, word) ||
               FAIL(parser->messages, "there is no rank %s", word);
    }
    if (command->report->takes && list_has(command->report->takes, word)) {
        LIST_APPEND(command->words.list, word);
        hint_at_folder(parser, word, "command");
        return true;
    }
    if (!strchr(word, '/') && access(word, F_OK) != 0)
        return reject_word(parser, word);
    LIST_APPEND(command->runs.list, word);
    return true;
}

static bool reject_for_report(struct parser *parser, const struct option *option)
{
    const struct report *taker = reports;
    while (!report_takes(taker, option))
        taker++;
    const char *name = parser->command->report->name;
    const char *spelling = spelling_of(parser, option);
    return FAIL(parser->messages, "the %s report does not take %s; try `pprof %s%s%s`",
                *name ? name : "default", spelling, taker->name, *taker->name ? " " : "", spelling);
}

static bool check_combination(struct parser *parser)
{
    struct command *command = parser->command;
    const struct report *report = command->report;
    for (size_t i = 0; i < parser->used.count; i++)
        if (!report_takes(report, &options[parser->used.items[i]]))
            return reject_for_report(parser, &options[parser->used.items[i]]);
    if (command->query.by && !list_has(report->by, command->query.by))
        return FAIL(parser->messages, "%s takes --by %s, not '%s'", report->name, report->by,
                    command->query.by);
    if (command->prefix && command->runs.list.count)
        return FAIL(parser->messages, "name the run either with -f or by its folder, not both");
    if (command->runs.list.count > 1 && report->takes_one_run)
        return FAIL(parser->messages, "%s takes one run at a time", report->name);
    if (!command->format)
        command->format = command->dump ? "csv" : "text";
    if (command->runs.list.count > 1 && strcmp(command->format, "text") != 0)
        return FAIL(parser->messages, "--format %s holds one table; name one run at a time",
                    command->format);
    /* Routines look the same with and without it, so it can only be meant for their sites. */
    command->query.sites |= command->query.skip.list.count > 0;
    return true;
}

bool command_parse(struct command *command, int count, char **words, struct messages *messages)
{
    struct parser parser = {
        .command = command, .messages = messages, .next = words, .end = words + count};
    families_join(&command->pool);
    command->report = reports;
    bool valid = true;
    for (bool options_ended = false; valid && parser.next < parser.end;) {
        const char *word = *parser.next++;
        if (options_ended || word[0] != '-' || !word[1]) {
            valid = parse_word(&parser, word);
            parser.seen_word = true;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else {
            valid = word[1] == '-' ? parse_long(&parser, word) : parse_letters(&parser, word);
        }
    }
    valid = valid && (command->help || command->version || check_combination(&parser));
    free(parser.used.items);
    return valid;
}

void command_free(struct command *command)
{
    rank_set_free(&command->query.ranks);
    free(command->query.groups.list.items);
    free(command->query.skip.list.items);
    free(command->query.symbol_folders.list.items);
    free(command->query.trace.kinds.list.items);
    free(command->runs.list.items);
    free(command->words.list.items);
    pool_free(&command->pool);
}
