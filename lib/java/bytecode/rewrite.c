#include "lib/java/bytecode/rewrite.h"

#include "lib/java/bytecode/code.h"

static struct timer_constants add_constants(struct class_file *class)
{
    unsigned timers = class_add_class(class, text_of(TIMERS_CLASS));
    struct timer_constants constants = {0};
    constants.enter = class_add_method(class, timers, "enter", "(I)J");
    constants.leave = class_add_method(class, timers, "leave", "(J)V");
    constants.throwable = class_add_class(class, text_of("java/lang/Throwable"));
    constants.stack_map_table = class_add_text(class, text_of("StackMapTable"));
    return constants;
}

/* Returns NULL, or the reason why nothing was added to the class or to `out`. */
static const char *put_timed(struct class_file *class, const struct method *method, uint32_t number,
                             struct timer_constants constants, struct buffer *out)
{
    size_t out_size = out->size, added_size = class->added_constants.size;
    unsigned added_count = class->added_count;
    constants.number = class_add_integer(class, number);
    put_bytes(out, (struct bytes){method->whole.at, method->code.whole.at, false});
    const char *problem = code_rewrite(class, method, &constants, out);
    put_bytes(out, (struct bytes){method->code.whole.end, method->whole.end, false});
    if (class->constant_count + class->added_count > LARGEST_U2)
        problem = "its class has no room for more constants";
    if (problem) {
        out->size = out_size;
        class->added_constants.size = added_size;
        class->added_count = added_count;
    }
    return problem;
}

bool class_rewrite(struct class_file *class, const struct chooser *chooser, struct buffer *out)
{
    struct timer_constants constants = add_constants(class);
    struct buffer methods = {0};
    bool has_timers = false;
    struct bytes in = class->methods;
    for (unsigned i = 0; i < class->method_count; i++) {
        struct method method = take_method(class, &in);
        uint32_t number;
        bool is_chosen = method.code.name && chooser->choose(chooser->context, &method, &number);
        const char *problem =
            is_chosen ? put_timed(class, &method, number, constants, &methods) : "";
        if (problem)
            put_bytes(&methods, method.whole);
        if (problem && is_chosen)
            chooser->skip(chooser->context, problem);
        has_timers |= !problem;
    }
    if (has_timers)
        class_write(class, &methods, out);
    buffer_free(&methods);
    return has_timers && !out->failed;
}
