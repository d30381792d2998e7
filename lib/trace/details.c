#include "lib/trace/details.h"

#include "lib/core/timebase.h"
#include "lib/trace/pages.h"

static struct thread *thread_in(struct call call)
{
    struct thread *thread = this_thread;
    return call.started && LOAD(thread->current) == &call.node->node &&
                   LOAD(call.node->node.tracing) != NODE_UNTRACED &&
                   trace_begin_record(thread, false)
               ? thread
               : NULL;
}

static unsigned char *put_op_now(struct thread *thread, enum trace_op op)
{
    return put_op(&thread->pen, op, timebase_wall_now());
}

static unsigned char *put_request(struct thread *thread, unsigned char *at, uint64_t request)
{
    if (!request)
        return put_uint(at, 0);
    int64_t step = (int64_t)(request - thread->tracer->last_request);
    thread->tracer->last_request = request;
    return put_uint(at, 1 + folded(step));
}

static void end_with_request(struct thread *thread, unsigned char *at, uint64_t request)
{
    trace_end_record(thread, put_request(thread, at, request));
}

static unsigned char *put_message(unsigned char *at, const struct traced_message *message)
{
    at = put_uint(put_uint(at, folded(message->peer)), (uint32_t)message->tag);
    return put_uint(put_uint(at, message->communicator), message->bytes);
}

void trace_send(struct call call, const struct traced_message *message, uint64_t request)
{
    struct thread *thread = thread_in(call);
    if (!thread)
        return;
    unsigned char *at = put_message(put_op(&thread->pen, OP_SEND, thread->pen.last), message);
    end_with_request(thread, put_uint(at, message->ordinal), request);
}

void trace_post(struct call call, uint64_t request)
{
    struct thread *thread = thread_in(call);
    if (thread)
        end_with_request(thread, put_op(&thread->pen, OP_POST, thread->pen.last), request);
}

void trace_receive(struct call call, const struct traced_message *message, unsigned flags,
                   uint64_t request)
{
    struct thread *thread = thread_in(call);
    if (!thread)
        return;
    unsigned char *at = put_message(put_op_now(thread, OP_RECEIVE), message);
    end_with_request(thread, put_uint(at, message->ordinal << RECEIVE_FLAG_BITS | flags), request);
}

void trace_complete(struct call call, uint64_t request, bool cancelled)
{
    struct thread *thread = thread_in(call);
    if (thread)
        trace_end_record(
            thread,
            put_uint(put_request(thread, put_op_now(thread, OP_COMPLETE), request), cancelled));
}

void trace_collective(struct call call, const struct traced_collective *collective,
                      uint64_t request)
{
    struct thread *thread = thread_in(call);
    if (!thread)
        return;
    unsigned char *at = put_uint(put_op_now(thread, OP_COLLECTIVE), collective->shape);
    at = put_uint(put_uint(at, collective->communicator), folded(collective->root));
    at = put_uint(put_uint(at, collective->sent), collective->received);
    end_with_request(thread, put_uint(at, collective->ordinal), request);
}

void trace_one_sided(struct call call, int target, uint64_t sent, uint64_t received,
                     uint64_t request)
{
    struct thread *thread = thread_in(call);
    if (!thread)
        return;
    unsigned char *at = put_uint(put_op_now(thread, OP_ONE_SIDED), folded(target));
    end_with_request(thread, put_uint(put_uint(at, sent), received), request);
}

void trace_file(struct call call, const char *name, enum file_action action, int64_t offset,
                uint64_t bytes, uint64_t request)
{
    struct thread *thread = thread_in(call);
    if (!thread)
        return;
    uint32_t text = page_text(thread, name, true);
    unsigned char *at = put_uint(put_uint(put_op_now(thread, OP_FILE), text), action);
    end_with_request(thread, put_uint(put_uint(at, (uint64_t)(offset + 1)), bytes), request);
}

void trace_call(struct thread *thread)
{
    if (LOAD(LOAD(thread->current)->tracing) != NODE_UNTRACED && trace_begin_record(thread, false))
        trace_end_record(thread, put_op(&thread->pen, OP_CALL, thread->pen.last));
}

void trace_value(struct thread *thread, const char *name, bool per_path, double value)
{
    if (!trace_begin_record(thread, true))
        return;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t text = page_text(thread, name, true);
    trace_end_record(
        thread, put_uint(put_uint(put_uint(put_op_now(thread, OP_VALUE), text), per_path), bits));
}

void trace_count(struct thread *thread, unsigned counter, int64_t amount)
{
    if (trace_begin_record(thread, true))
        trace_end_record(thread,
                         put_uint(put_uint(put_op_now(thread, OP_COUNT), counter), folded(amount)));
}

void trace_thread_action(struct thread *thread, enum thread_action action, uint64_t identity)
{
    if (!thread || !trace_begin_record(thread, false))
        return;
    /* An OpenMP worker hears of the end of its region only when it is next woken. */
    uint64_t wall = timebase_wall_now(), idle_since = LOAD(thread->idle_since);
    if (idle_since && idle_since < wall - LOAD(thread->paused_ticks))
        wall = idle_since + LOAD(thread->paused_ticks);
    trace_end_record(thread,
                     put_uint(put_uint(put_op(&thread->pen, OP_THREAD, wall), action), identity));
}

void trace_thread_forked(struct thread *thread, uint64_t identity)
{
    if (trace_begin_record(thread, false))
        trace_end_record(
            thread,
            put_uint(put_uint(put_op(&thread->pen, OP_THREAD, thread->pen.last), THREAD_FORKS),
                     identity));
}

void record_mark(struct thread *thread, const char *text, bool is_lasting, uint64_t wall)
{
    page_turn(thread);
    uint32_t number = page_text(thread, text, is_lasting);
    record_done(thread, put_uint(put_op(&thread->pen, OP_MARK, wall), number));
}

void trace_mark(struct thread *thread, const char *text)
{
    if (!trace_begin_record(thread, true))
        return;
    record_mark(thread, text, false, timebase_wall_now());
    pen_put_down(&thread->pen);
}
