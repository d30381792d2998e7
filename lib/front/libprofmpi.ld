/* GNU ld script. To preload the profiler use profrun; the library itself is libprofmpi.so.1. */
INPUT(profmpi/anchor.o profmpi/stub.so libprof.so.1)
