/* A program's ThreadSanitizer sees our calls of the C library, but not the atomics that order them.
 */
#ifndef BASE_SANITIZER_H
#define BASE_SANITIZER_H

#ifdef __SANITIZE_THREAD__
static inline void hide_from_sanitizer(int hidden)
{
    (void)hidden;
}
#else
typedef void sanitizer_annotation(const char *file, int line);
__attribute__((weak)) sanitizer_annotation AnnotateIgnoreReadsBegin, AnnotateIgnoreReadsEnd,
    AnnotateIgnoreWritesBegin, AnnotateIgnoreWritesEnd;

/* For the calling thread, in pairs. */
static inline void hide_from_sanitizer(int hidden)
{
    if (!AnnotateIgnoreReadsBegin || !AnnotateIgnoreWritesBegin)
        return;
    (hidden ? AnnotateIgnoreReadsBegin : AnnotateIgnoreReadsEnd)("", 0);
    (hidden ? AnnotateIgnoreWritesBegin : AnnotateIgnoreWritesEnd)("", 0);
}
#endif

#endif
