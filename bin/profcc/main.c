/* profcc, profcxx and proffc: the compiler, with profmpi's header and library. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "bin/profcc/child.h"
#include "bin/profcc/hooks.h"
#include "bin/profcc/show.h"
#include "bin/profcc/source.h"
#include "bin/rewrite/contract.h"
#include "lib/base/files.h"

#define SELECTION_SYMBOL "prof_auto_selection"

static void refuse_nesting(void)
{
    const char *outer = getenv(NESTING_VARIABLE);
    if (outer)
        give_up("%s has called it back; give --compiler a real compiler, and keep profcc out of "
                "MPICH_CC and OMPI_CC",
                outer);
}

/* For what only the running program can judge, such as the instances of a template. */
static void link_selection_in(struct job *job)
{
    const char *folder = scratch_folder_or_give_up();
    struct buffer text = {0};
    buffer_append_text(&text, ".section .rodata\n.weak " SELECTION_SYMBOL "\n"
                              ".type " SELECTION_SYMBOL ", %object\n" SELECTION_SYMBOL ":\n"
                              ".incbin \"");
    append_escaped(&text, job->request.selection, strlen(job->request.selection));
    buffer_append_text(&text, "\"\n.byte 0\n.size " SELECTION_SYMBOL ", .-" SELECTION_SYMBOL "\n"
                              ".section .note.GNU-stack,\"\",%progbits\n");
    const char *path = TEXT("%s/selection.s", folder);
    if (text.failed || !write_file_at(path, O_EXCL, 0, text.bytes, text.size))
        give_up("cannot write %s: %s", path, strerror(errno));
    buffer_free(&text);

    /* Apart from the link, whose options may not suit the assembler. */
    struct word_list command = {0};
    words_add_all(&command, &job->toolchain.command);
    line_pick(&job->line, "-m32 -m64 -target --target=*", &command);
    words_split(&command, "-c -o");
    words_add(&command, TEXT("%s/selection.o", folder));
    words_add(&job->linked, command.items[command.count - 1]);
    words_add(&command, path);
    if (child_run(&command, CAPTURE_NOTHING, NULL) != 0)
        give_up("cannot link %s in; give it to `profrun --select` instead", job->request.selection);
    free(command.items);
}

static bool has_source(const struct line *line, bool in_fortran)
{
    for (size_t i = 0; i < line->arguments.count; i++)
        if (line->arguments.items[i].role == ROLE_SOURCE &&
            is_c_or_cxx(&line->arguments.items[i]) != in_fortran)
            return true;
    return false;
}

static void settle_source(struct job *job)
{
    struct request *request = &job->request;
    if (has_source(&job->line, true) && has_source(&job->line, false))
        give_up("--source rewrites C and C++, and gives Fortran the compiler's hooks; compile the "
                "two in separate commands");
    /* So that one PROFCC_OPTIONS serves a program in several languages. */
    request->functions = has_source(&job->line, true);
    request->source = has_source(&job->line, false);
    if (request->source && access(TEXT("%s/" REWRITER, job->toolchain.prefix), X_OK) != 0)
        give_up("--source needs libclang, which was missing when profmpi was built; install "
                "libclang-dev and configure again, or use --functions");
}

int main(int argc, char **argv)
{
    static struct job job;
    static struct word_list command;
    struct request *request = &job.request;
    refuse_nesting();
    request_parse(request, argc - 1, argv + 1);
    if (request->help) {
        request_print_help(request);
        return 0;
    }
    if (!request->rest.count)
        give_up("no input files; `%s --help` shows the usage", program_invocation_short_name);
    toolchain_choose(&job.toolchain, request);
    setenv(NESTING_VARIABLE, job.toolchain.command.items[0], 1);
    line_read(&job.line, &request->rest, request->language);
    if (request->selection && !function_rules_read(&job.rules, request->selection, say))
        give_up("nothing is compiled until %s is mended", request->selection);

    const char *question = show_question(&job.line);
    bool makes_code = job.line.stage != STAGE_PREPROCESS && !line_find(&job.line, "-###");
    if (request->source && makes_code && !question)
        settle_source(&job);
    bool through_ir = false;
    if (request->functions && (question || (makes_code && job.line.has_source)))
        through_ir = hooks_prepare(&job);
    if (question)
        return show_answer(&job, question);

    if (request->selection && job.rules.count && makes_code && job.line.takes_libraries)
        link_selection_in(&job);
    if (through_ir)
        return hooks_compile_through_ir(&job);
    if (request->source && makes_code)
        return source_compile(&job);
    job_command(&job, NULL, &command);
    child_finish(&command);
}
