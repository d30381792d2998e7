/* Chooses the modules and the functions to patch. */
#include <cpuid.h>
#include <errno.h>
#include <string.h>

#include "lib/base/files.h"
#include "lib/base/loaded.h"
#include "lib/base/prefixes.h"
#include "lib/core/modules.h"
#include "lib/features/functions/imports.h"
#include "lib/features/functions/jumps.h"
#include "lib/features/functions/patcher.h"
#include "lib/patch/other_threads.h"
#include "lib/patch/patch.h"
#include "lib/patch/stubs.h"
#include "lib/patch/survey.h"
#include "lib/patch/unwinding.h"

#define X87_SSE_AVX_AND_AVX512 0xe7
#define PATTERNS_NAMED 4
#define NAME_A_LIBRARY "name a library that ldd lists, as in --functions=libfoo or =solve@libfoo"

/* The profiler and the loader run on these. */
static const char *const never_patched[] = {
    "libc.so",   "libc-2",      "ld-",        "libpthread",  "libdl",   "librt",   "libgcc_s",
    "libunwind", "libprof.so",  "libprof-",   "libprofmpi",  "libasan", "libtsan", "liblsan",
    "libubsan",  "libclang_rt", "linux-vdso", "libcapstone", "libjvm"};
/* A pattern of names alone does not reach into these. */
static const char *const runtimes[] = {
    "libstdc++", "libc++", "libm.so", "libm-2", "libmvec",  "libgfortran", "libquadmath",
    "libgomp",   "libomp", "libiomp", "libmpi", "libopen-", "libatomic"};
/* Runtimes that look up the return addresses on their stacks in tables of their own. A
 * sanitizer also has threads on which nothing may call the C library. */
static const char *const stack_walkers[] = {"__morestack",        "_ZN2v88internal", "runtime.gogo",
                                            "caml_start_program", "mono_jit_init",   "__asan_init",
                                            "__tsan_init",        "__msan_init",     "__lsan_init"};
/* The unwinder and the sanitizers, where they are linked into the program. */
static const char *const foreign_symbols[] = {"_Unwind_", "uw_", "__interceptor", "___interceptor"};
static const char *const foreign_namespaces[] = {
    "__asan", "__tsan", "__msan", "__lsan", "__ubsan", "__sanitizer", "__sancov", "__interception"};

struct job {
    const struct function_rules *rules;
    struct buffer modules;   /* struct dl_phdr_info; the executable first */
    struct buffer our_calls; /* the addresses of all that the profiler imports */
    struct buffer *advice;
    const char *problem; /* that stops all patching */
    bool has_begun;
    size_t selected, patched, hooked;
};

struct candidate {
    uintptr_t address;
    struct function *function;
};

struct work {
    struct survey survey;
    struct buffer candidates;
    bool walks_stacks;
};

static bool is_foreign(const char *symbol)
{
    for (const char *at = symbol; (at = strstr(at, "__")); at++)
        if (STARTS_WITH_ANY(at, foreign_namespaces))
            return true;
    return STARTS_WITH_ANY(symbol, foreign_symbols);
}

static void consider(void *context, const struct module_function *found)
{
    struct work *work = context;
    survey_mark_target(&work->survey, found->address);
    work->walks_stacks |= found->size > 0 && STARTS_WITH_ANY(found->symbol, stack_walkers);
    if (found->size > 0 && found->function != &unselected_function && !is_foreign(found->symbol))
        buffer_append(&work->candidates, &(struct candidate){found->address, found->function},
                      sizeof(struct candidate));
}

static void note_our_call(void *job, const char *name, void **slot)
{
    (void)name;
    buffer_append(&((struct job *)job)->our_calls, slot, sizeof *slot);
}

static bool is_called_by_us(const struct job *job, uintptr_t address)
{
    const uintptr_t *calls = (const uintptr_t *)job->our_calls.bytes;
    for (size_t i = 0; i < job->our_calls.size / sizeof *calls; i++)
        if (calls[i] == address)
            return true;
    return false;
}

static void note_hook(void *has_hooks, const char *name, void **slot)
{
    (void)slot;
    if (strcmp(name, "__cyg_profile_func_enter") == 0 || strcmp(name, "prof_auto_enter") == 0)
        *(bool *)has_hooks = true;
}

static uint32_t saved_state(void)
{
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return 0;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return a & X87_SSE_AVX_AND_AVX512;
}

/* Not before there is something to patch. */
static bool begin(struct job *job)
{
    if (job->has_begun)
        return !job->problem;
    job->has_begun = true;
    gate_state_mask = saved_state();
    job->problem = prologues_begin();
    if (!job->problem && !stubs_begin())
        job->problem = "the system does not let us make code; build the program with profcc "
                       "--functions instead";
    return !job->problem;
}

/* The executable's own code has not run yet, unless we came by dlopen. */
static bool may_be_running(const struct loaded_module *module)
{
    return !(module->is_executable && modules_is_constant((const void *)function_rules)) &&
           !other_threads_come_to_rest();
}

static void patch_candidates(struct job *job, struct work *work)
{
    const struct loaded_module *module = work->survey.module;
    const struct candidate *candidates = (const struct candidate *)work->candidates.bytes;
    size_t count = work->candidates.size / sizeof *candidates;
    struct patches patches;
    const char *common = NULL;
    if (work->walks_stacks)
        common = "its module has a runtime that reads return addresses";
    else if (!survey_run(&work->survey) || !patches_reserve(&patches, module, count))
        common = "there is no memory near its module";
    bool is_running = !common && may_be_running(module);
    for (size_t i = 0; i < count; i++) {
        uintptr_t address = candidates[i].address;
        size_t size = 0;
        const char *problem = common ? common : survey_problem(&work->survey, address, &size);
        if (!problem && is_called_by_us(job, address))
            problem = "the profiler itself calls it";
        if (!problem && is_running && !is_patched_at_a_stroke(address, size))
            problem = "another thread may have been running it";
        if (problem || (problem = patches_add(&patches, candidates[i].function, address, size)))
            function_skip(candidates[i].function, problem);
    }
    if (common)
        return;
    if (patches_apply(&patches))
        job->patched += patches.count;
    else
        job->problem = "the system does not let us change code; build the program with profcc "
                       "--functions instead";
}

static void advise(struct job *job, const char *subject, const char *text)
{
    if (!job->advice->size)
        buffer_printf(job->advice, "%s%s", subject, text);
}

static void patch_module(struct job *job, const struct dl_phdr_info *info, bool is_named)
{
    struct loaded_module module;
    struct work work = {.candidates = PAGED_BUFFER};
    bool has_hooks = false;
    if (!loaded_module_at(&module, (uintptr_t)info->dlpi_phdr) || !module.is_permanent)
        return;
    if (module.is_executable &&
        function_rules_judge_library(job->rules, module.path) == VERDICT_EXCLUDED)
        return;
    imports_visit(info, note_hook, &has_hooks);
    job->hooked += has_hooks;
    if (survey_open(&work.survey, &module) && !has_hooks &&
        module_functions_visit(&module, consider, &work) == 0 && is_named)
        advise(job, module.path,
               function_rules_narrow(job->rules)
                   ? " names no functions, and none in its libraries matches the selection; do "
                     "not strip it, or " NAME_A_LIBRARY
                   : " names no functions, so none of them is timed; do not strip it, install its "
                     "debug file, or " NAME_A_LIBRARY);
    job->selected += work.candidates.size / sizeof(struct candidate);
    if (work.candidates.size && begin(job))
        patch_candidates(job, &work);
    survey_close(&work.survey);
    buffer_free(&work.candidates);
}

static int list_module(struct dl_phdr_info *info, size_t size, void *modules)
{
    (void)size;
    buffer_append(modules,
                  &(struct dl_phdr_info){.dlpi_addr = info->dlpi_addr,
                                         .dlpi_name = info->dlpi_name,
                                         .dlpi_phdr = info->dlpi_phdr,
                                         .dlpi_phnum = info->dlpi_phnum},
                  sizeof *info);
    return 0;
}

/* A pattern of names or files also reaches into the libraries that the program was linked with. */
static void patch_library(struct job *job, const struct dl_phdr_info *library)
{
    const char *name = base_name(library->dlpi_name);
    enum verdict verdict = function_rules_judge_library(job->rules, library->dlpi_name);
    bool is_searched = verdict == VERDICT_UNMENTIONED && function_rules_narrow(job->rules) &&
                       !STARTS_WITH_ANY(name, runtimes) &&
                       imports_need((const struct dl_phdr_info *)job->modules.bytes, name);
    if (verdict == VERDICT_INCLUDED || is_searched)
        patch_module(job, library, false);
}

static void check_library_rules(struct job *job, const struct dl_phdr_info *modules, size_t count)
{
    for (const struct function_rule *rule = job->rules->items;
         rule < job->rules->items + job->rules->count; rule++) {
        bool is_met = !rule->includes || (rule->subject != RULE_LIBRARY && !rule->library);
        for (size_t i = 0; i < count && !is_met; i++) {
            const char *path = i ? modules[i].dlpi_name : program_invocation_name;
            is_met = function_rule_names_library(rule, path) &&
                     !STARTS_WITH_ANY(base_name(path), never_patched);
        }
        if (!is_met)
            advise(job, rule->library ? rule->library : rule->pattern,
                   " is no library that can be patched: it must be loaded with the program (see "
                   "ldd, or use LD_PRELOAD), and not be part of the C library");
    }
}

/* A slip in one pattern of several would go unnoticed. */
static void check_other_rules(struct job *job)
{
    struct buffer text = {0};
    size_t unmatched = 0;
    bool names_file = false;
    for (size_t i = 0; i < job->rules->count; i++) {
        const struct function_rule *rule = &job->rules->items[i];
        if (!rule->includes || rule->subject == RULE_LIBRARY || rule->has_matched)
            continue;
        names_file |= rule->subject == RULE_FILE;
        if (++unmatched <= PATTERNS_NAMED)
            buffer_printf(&text, "%s'%.100s'", unmatched > 1 ? ", " : "", rule->pattern);
    }
    if (unmatched > PATTERNS_NAMED)
        buffer_printf(&text, " or %zu more", unmatched - PATTERNS_NAMED);
    buffer_printf(&text, "%s%s; %s, or " NAME_A_LIBRARY, unmatched ? "" : "the selection",
                  job->selected ? "" : ", so none is timed",
                  names_file ? "compile with -g to select by file" : "take names from `nm -C`");
    if (unmatched || !job->selected)
        advise(job, "no function matches ", buffer_text(&text));
    buffer_free(&text);
}

void patch_program(struct buffer *advice)
{
    struct job job = {function_rules(), PAGED_BUFFER, PAGED_BUFFER, .advice = advice};
    dl_iterate_phdr(list_module, &job.modules);
    const struct dl_phdr_info *modules = (const struct dl_phdr_info *)job.modules.bytes;
    size_t count = job.modules.size / sizeof *modules;
    for (size_t i = 0; i < count; i++)
        if (loaded_holds(&modules[i], (uintptr_t)function_rules))
            imports_visit(&modules[i], note_our_call, &job);
    check_library_rules(&job, modules, count);
    for (size_t i = 1; i < count; i++)
        if (!STARTS_WITH_ANY(base_name(modules[i].dlpi_name), never_patched))
            patch_library(&job, &modules[i]);
    if (count)
        patch_module(&job, modules, job.selected == 0);
    for (size_t i = 0; job.patched && i < count; i++) {
        if (STARTS_WITH_ANY(base_name(modules[i].dlpi_name), never_patched))
            continue;
        jumps_watch(&modules[i]);
        unwinding_watch(&modules[i]);
    }
    prologues_end();

    if (job.problem) {
        buffer_clear(advice);
        advise(&job, "functions are not patched: ", job.problem);
    } else if (job.selected && !job.patched) {
        advise(&job, "",
               "none of the selected functions can be patched; `pprof functions` says why");
    } else if (!job.hooked) {
        check_other_rules(&job);
    }
    buffer_free(&job.modules);
    buffer_free(&job.our_calls);
}
