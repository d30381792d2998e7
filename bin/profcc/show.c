#include "bin/profcc/show.h"

#include <stdio.h>
#include <stdlib.h>

#include "bin/profcc/child.h"

#define COMPILING "-compile-info -compile_info -show-compile-info -showme:compile --showme:compile"
#define LINKING "-link-info -link_info -show-link-info -showme:link --showme:link"
#define BOTH "-show --show -showme --showme"

const char *show_question(const struct line *line)
{
    const struct argument *question = line_find(line, COMPILING " " LINKING " " BOTH);
    return question ? question->word : NULL;
}

static void print(const struct word_list *words)
{
    struct buffer text = {0};
    words_quote(words, 0, &text);
    puts(buffer_text(&text));
    buffer_free(&text);
}

/* What the compiler would answer if it were an MPI's wrapper. */
static void answer_for_compiler(const struct job *job, const char *question, struct word_list *out)
{
    if (!strchr(question, ':') && !after(question, "-show-"))
        words_add_all(out, &job->toolchain.command);
    for (size_t i = 0; i < job->line.arguments.count; i++)
        if (job->line.arguments.items[i].word != question)
            words_add(out, job->line.arguments.items[i].word);
}

static int ask_mpi(const struct job *job, struct word_list *out)
{
    struct word_list command = {0};
    struct buffer answer = {0};
    words_add_all(&command, &job->toolchain.command);
    words_add_all(&command, &job->request.rest);
    int status = child_run(&command, CAPTURE_OUTPUT, &answer);
    words_split(out, buffer_text(&answer));
    buffer_free(&answer);
    free(command.items);
    return status;
}

int show_answer(const struct job *job, const char *question)
{
    const struct line *line = &job->line;
    struct word_list theirs = {0}, ours = {0};
    int status = 0;
    if (toolchain_has_mpi(&job->toolchain))
        status = ask_mpi(job, &theirs);
    else
        answer_for_compiler(job, question, &theirs);

    bool compiles = !is_among(question, LINKING) && (line->has_source || !line->has_input);
    bool links = !is_among(question, COMPILING) && !line_find(line, "-c -S -E -M -MM");
    for (size_t i = 0; i <= theirs.count; i++) {
        if (links && (i == theirs.count || names_mpi_library(theirs.items[i]))) {
            job_link_flags(job, &ours);
            links = false;
        }
        if (i < theirs.count)
            words_add(&ours, theirs.items[i]);
    }
    if (compiles)
        job_compile_flags(job, &ours);
    if (status == 0)
        print(&ours);
    free(theirs.items);
    free(ours.items);
    return status;
}
