/* A class file. What the rewriter makes of it must be readable in turn. */
#include "lib/java/bytecode/rewrite.h"
#include "lib/java/bytecode/spelling.h"
#include "test/fuzz/support/fuzz.h"

struct pass {
    struct class_file class;
    size_t timed;
};

static bool choose_all(void *context, const struct method *method, uint32_t *number)
{
    struct pass *pass = context;
    struct buffer name = {0};
    spell_file(&pass->class, &name);
    spell_method(&pass->class, method, &name);
    buffer_free(&name);
    method_has_annotation(&pass->class, method, "La;");
    *number = method_first_line(&pass->class, method);
    pass->timed++;
    return true;
}

static void skip(void *context, const char *reason)
{
    REQUIRE(*reason);
    ((struct pass *)context)->timed--;
}

/* The number of methods that got a timer, or SIZE_MAX for an unreadable class. */
static size_t rewrite(const void *bytes, size_t size, struct buffer *out)
{
    struct pass pass = {0};
    if (class_open(&pass.class, bytes, size))
        pass.timed = SIZE_MAX;
    else if (class_rewrite(&pass.class, &(struct chooser){choose_all, skip, &pass}, out))
        REQUIRE(pass.timed > 0);
    class_close(&pass.class);
    return pass.timed;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer once = {0}, twice = {0};
    rewrite(size ? data : (const uint8_t *)"", size, &once);
    if (once.size)
        REQUIRE(rewrite(once.bytes, once.size, &twice) != SIZE_MAX);
    buffer_free(&once);
    buffer_free(&twice);
    return 0;
}
