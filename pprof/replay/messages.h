/* A trace's messages, each with both of its ends. */
#ifndef PPROF_REPLAY_MESSAGES_H
#define PPROF_REPLAY_MESSAGES_H

#include "pprof/replay/in_order.h"

/* Gives each message that was sent with `from` <= time <= `to` and arrived, in the order of
 * sending. One that was under way while over a million later ones arrived may come late. Warns of
 * unmatched ends. For the main thread. */
void messages_stream(const struct trace *trace, trace_time from, trace_time to,
                     void (*take)(void *state, const struct message *message), void *state,
                     struct messages *messages);

/* It was sent in the scope's time, by or to one of its ranks. */
bool message_is_in_scope(const struct harvest *harvest, const struct message *message);

/* For the records of messages_inquiry, which are struct message. */
int compare_messages(const void *first, const void *second);

#endif
