/* The PAPI functions that we use, found with dlopen. */
#ifndef FEATURES_COUNTERS_PAPI_LIBRARY_H
#define FEATURES_COUNTERS_PAPI_LIBRARY_H

#include <papi.h>

#define PAPI_FUNCTIONS(EACH)                                                                       \
    EACH(add_event)                                                                                \
    EACH(assign_eventset_component)                                                                \
    EACH(cleanup_eventset)                                                                         \
    EACH(create_eventset)                                                                          \
    EACH(destroy_eventset)                                                                         \
    EACH(enum_cmp_event)                                                                           \
    EACH(event_name_to_code)                                                                       \
    EACH(get_event_component)                                                                      \
    EACH(get_event_info)                                                                           \
    EACH(library_init)                                                                             \
    EACH(multiplex_init)                                                                           \
    EACH(num_components)                                                                           \
    EACH(read)                                                                                     \
    EACH(set_multiplex)                                                                            \
    EACH(start)                                                                                    \
    EACH(stop)                                                                                     \
    EACH(strerror)                                                                                 \
    EACH(thread_init)                                                                              \
    EACH(unregister_thread)

#define DECLARE_POINTER(function) __typeof__(PAPI_##function) *(function);

extern struct papi_library {
    PAPI_FUNCTIONS(DECLARE_POINTER)
} papi;

/* Loads and initialises PAPI, once. Returns NULL, or why it cannot be used. */
const char *papi_load(void);

#endif
