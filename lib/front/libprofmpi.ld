/* GNU ld script. To preload the profiler use profrun; the library itself is libprofmpi.so.1. */
INPUT(profmpi/profmpi_anchor.o profmpi/stub.so profmpi/prof_start.o libprof.so.1)
