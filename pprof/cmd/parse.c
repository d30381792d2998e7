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

static bool parse_amount(const char *text, const char *unit, struct optional_real *amount)
{
    char *end;
    *amount = (struct optional_real){strtod(text, &end), true};
    return end > text && (!*end || strcmp(end, unit) == 0) && amount->value >= 0 &&
           isfinite(amount->value);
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
        return parse_amount(value, "s", field) ? NULL : "a number of seconds, such as 2.5";
    case OPTION_NUMBER:
        return parse_amount(value, strcmp(option->value, "PERCENT") == 0 ? "%" : "", field)
                   ? NULL
                   : "a number from 0 up, such as 2.5";
    case OPTION_RANKS:
        return rank_set_parse(field, value) ? NULL : "ranks such as 0-3,8";
    case OPTION_WORDS:
    case OPTION_PATHS:
        add_words(field, value, option->kind == OPTION_WORDS ? "," : "", &command->pool);
        return NULL;
    default:
        if (option->kind == OPTION_CHOICE && !list_has(option->value, value))
            return option->value;
        *(const char **)field = value;
        return NULL;
    }
}

/* By letter if there is one, and else by long name. */
static bool is_called(const struct option *option, char letter, const char *name)
{
    return letter ? option->letter == letter
                  : option->kind != OPTION_PRESET && strcmp(option->name, name) == 0;
}

static int closeness(const struct report *report, const struct option *option)
{
    return !report_takes(report, option) ? 0 : option->common ? 1 : 2;
}

/* The meaning that the report takes; if it takes none, the first. NULL for an unknown option. */
static const struct option *find_option(const struct report *report, char letter, const char *name)
{
    const struct option *best = NULL;
    for (const struct option *option = options; option->name; option++)
        if (is_called(option, letter, name) &&
            (!best || closeness(report, option) > closeness(report, best)))
            best = option;
    return best;
}

/* A report's own option leaves the values that it refuses to a common one of the same name. */
static const struct option *store_as_common(struct command *command, const char *name,
                                            const char *value)
{
    for (const struct option *option = options; option->name; option++)
        if (option->common && is_called(option, 0, name) && !store(command, option, value))
            return option;
    return NULL;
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
    const char *expected = store(parser->command, option, value);
    if (expected && !report_takes(parser->command->report, option))
        expected = NULL; /* check_combination() has the better message */
    if (expected && !(option = store_as_common(parser->command, option->name, value)))
        return FAIL(parser->messages, "%s takes %s, not '%s'", spelling, expected, value);
    LIST_APPEND(parser->command->given, (size_t)(option - options));
    return true;
}

static bool reject_option(struct parser *parser, const char *word, const char *name)
{
    struct suggestion suggestion = {.word = name};
    for (const struct option *option = options; option->name && strlen(name) > 1; option++)
        suggestion_consider(&suggestion, option->name);
    if (suggestion.best)
        return FAIL(parser->messages, "unknown option %s; did you mean --%s?", word,
                    suggestion.best);
    const char *report = parser->command->report->name;
    return FAIL(parser->messages, "unknown option %s; `pprof %s%s--help` lists the options", word,
                report, *report ? " " : "");
}

static bool parse_long(struct parser *parser, const char *word)
{
    size_t length = strcspn(word, "=");
    const char *spelt = pool_copy(&parser->command->pool, word, length);
    const struct option *option = find_option(parser->command->report, 0, spelt + 2);
    if (!option)
        return reject_option(parser, spelt, spelt + 2);
    return apply(parser, option, word[length] ? word + length + 1 : NULL);
}

static bool parse_letters(struct parser *parser, const char *word)
{
    /* Many a long option with one dash, such as -sites, would pass for a row of TAU's flags. */
    if (find_option(parser->command->report, 0, word + 1))
        return reject_option(parser, word, word + 1);
    for (const char *letter = word + 1; *letter; letter++) {
        const struct option *option = find_option(parser->command->report, *letter, NULL);
        if (!option)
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
    if (!parser->seen_word && command->report != reports) {
        hint_at_folder(parser, word, "report");
        return true;
    }
    if (command->report->reads_own_words) {
        LIST_APPEND(command->words.list, word);
        return true;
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
    while (taker[1].name && !report_takes(taker, option))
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
    for (size_t i = 0; i < command->given.count; i++)
        if (!report_takes(report, &options[command->given.items[i]]))
            return reject_for_report(parser, &options[command->given.items[i]]);
    if (command->query.by && !list_has(report->by, command->query.by))
        return FAIL(parser->messages, "%s takes --by %s, not '%s'", report->name, report->by,
                    command->query.by);
    if (command->prefix && command->runs.list.count)
        return FAIL(parser->messages, "name the run either with -f or by its folder, not both");
    if (command->runs.list.count > 1 && report->takes_one_run)
        return FAIL(parser->messages, "%s takes one run at a time", report->name);
    if (!command->format)
        command->format = command->dump ? "csv" : "text";
    if (command->runs.list.count > 1 && !report->joins_runs && strcmp(command->format, "text") != 0)
        return FAIL(parser->messages, "--format %s holds one table; name one run at a time",
                    command->format);
    /* Routines look the same with and without it, so it can only be meant for their sites. */
    command->query.sites |= command->query.skip.list.count > 0;
    return true;
}

/* Whether the next word is the value of this one, which starts with a dash. */
static bool leaves_value_open(const struct report *report, const char *word)
{
    if (word[1] == '-') {
        const struct option *option = find_option(report, 0, word + 2);
        return option && option_takes_value(option);
    }
    for (const char *letter = word + 1; *letter; letter++) {
        const struct option *option = find_option(report, *letter, NULL);
        if (option && option_takes_value(option))
            return !letter[1];
    }
    return false;
}

/* The first that is no option and no value, if options mean what they do for this report. */
static int first_plain_word(const struct report *report, int count, char **words)
{
    int at = 0;
    while (at < count && words[at][0] == '-' && words[at][1]) {
        if (strcmp(words[at], "--") == 0)
            return at + 1;
        at += 1 + leaves_value_open(report, words[at]);
    }
    return at;
}

/* It is needed first, since it gives the options before it their meaning. */
static const struct report *find_report(int count, char **words)
{
    for (int at = 0; at < count; at++) {
        const struct report *report = report_called(words[at]);
        if (report && first_plain_word(report, count, words) == at)
            return report;
    }
    return reports;
}

bool command_parse(struct command *command, int count, char **words, struct messages *messages)
{
    struct parser parser = {
        .command = command, .messages = messages, .next = words, .end = words + count};
    families_join();
    command->report = find_report(count, words);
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
    return valid && (command->help || command->version || check_combination(&parser));
}

void command_free(struct command *command)
{
    rank_set_free(&command->query.ranks);
    for (const struct option *option = options; option->name; option++) {
        if (option->kind != OPTION_WORDS && option->kind != OPTION_PATHS)
            continue;
        struct words *words = (void *)((char *)command + option->offset);
        free(words->list.items);
        *words = (struct words){0};
    }
    free(command->given.items);
    free(command->runs.list.items);
    free(command->words.list.items);
    pool_free(&command->pool);
}
