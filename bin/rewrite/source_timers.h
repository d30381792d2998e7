/* What `profcc --source` puts into its copies of a program's files.
 *
 * It is read before the program's first line, so it includes no system header: that would come
 * before the program's own feature macros. It must suit every standard from C89 and C++98 on. */
#ifndef PROFMPI_SOURCE_TIMERS_H
#define PROFMPI_SOURCE_TIMERS_H
#pragma GCC system_header

#include "../../include/prof_auto.h"

#define PROFMPI_QUOTE_(text) #text
#define PROFMPI_PLACE_(line) __FILE__ ":" PROFMPI_QUOTE_(line)
#define PROFMPI_HERE_ PROFMPI_PLACE_(__LINE__)

#if defined(__cplusplus) && __cplusplus >= 201402L

/* Any function may be constexpr, and a lambda is so without saying it. */
extern "C++" {
__attribute__((__always_inline__)) constexpr bool profmpi_is_running_() noexcept
{
    return !__builtin_is_constant_evaluated();
}

__attribute__((__always_inline__)) constexpr void profmpi_leave_(prof_auto_token *token) noexcept
{
    if (profmpi_is_running_())
        prof_auto_leave(token);
}
}

#define PROFMPI_TOKEN_(token, name, place)                                                         \
    __attribute__((__cleanup__(profmpi_leave_), __unused__)) prof_auto_token token =               \
        ::profmpi_is_running_() ? ::prof_auto_enter(name, place, __builtin_return_address(0))      \
                                : nullptr;

#else

#define PROFMPI_TOKEN_(token, name, place)                                                         \
    __attribute__((__cleanup__(prof_auto_leave), __unused__)) prof_auto_token token =              \
        prof_auto_enter(name, place, __builtin_return_address(0));

#endif

#define PROFMPI_AT_START_                                                                          \
    __attribute__((__constructor__, __no_instrument_function__)) static void profmpi_start_(void)

#define PROFMPI_TIMER_(name, place) PROFMPI_TOKEN_(profmpi_token_, name, place)
#define PROFMPI_BLOCK_TIMER_(number, name, place)                                                  \
    PROFMPI_TOKEN_(profmpi_token_##number, name, place)

#if !defined(__cplusplus)
#define PROFMPI_OWN_TIMER_(place) PROFMPI_TIMER_(__extension__ __FUNCTION__, place)
#elif __cplusplus >= 201103L && defined(__GXX_RTTI)

/* The name of a local type holds its function's symbol, with the arguments of this instantiation.
 * The definition needs <typeinfo>, and so follows the program's last line. */
#define PROFMPI_NEEDS_TYPE_NAMES_
extern "C++" {
template <class profmpi_local_> inline const char *profmpi_name_of_() noexcept;
}
#define PROFMPI_OWN_TIMER_(place)                                                                  \
    struct profmpi_ {                                                                              \
        char member;                                                                               \
    };                                                                                             \
    PROFMPI_TIMER_(::profmpi_name_of_<profmpi_>(), place)

#else
#define PROFMPI_OWN_TIMER_(place) PROFMPI_TIMER_(__PRETTY_FUNCTION__, place)
#endif

#elif defined(PROFMPI_NEEDS_TYPE_NAMES_)
#pragma GCC system_header
#undef PROFMPI_NEEDS_TYPE_NAMES_

#undef name
#include <typeinfo>

template <class profmpi_local_> inline const char *profmpi_name_of_() noexcept
{
    return typeid(profmpi_local_).name();
}

#endif
