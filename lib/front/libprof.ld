/* GNU ld script. The library itself is libprof.so.1. */
INPUT(profmpi/prof_start.o libprof.so.1)
