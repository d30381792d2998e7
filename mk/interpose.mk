# The libraries that profrun preloads for --threads, --files and --heap.
interposers = $(call objects,$(patsubst %,lib/interpose/%.c,interpose origin timed_call creation $1))

# Without -fno-semantic-interposition, so that they share one thread-local variable.
$(OBJ)/lib/interpose/%.o: OBJECT_FLAGS := -fvisibility=hidden -fno-lto

$(LIB)/profmpi/libprof-threads.so: $(call interposers,waits)
$(LIB)/profmpi/libprof-files.so: $(call interposers,posix_io stream_io file_call file_sums \
	descriptors) $(call objects,lib/core/arena.c lib/core/lookup.c)

INTERPOSERS := $(patsubst %,$(LIB)/profmpi/libprof-%.so,threads files heap)

# The libraries are named again, as make puts these prerequisites before the objects.
$(INTERPOSERS): $(LIB)/profmpi/%.so: $(LIB)/libprof.so.1 lib/exports/%.map $(OBJ)/libbase.a
	$(call announce,LD)
	$(LINK_SHARED) $(OBJ)/libbase.a $(LIB)/libprof.so.1 -Wl,--exclude-libs,ALL -Wl,-z,now \
		-Wl,-rpath,'$$ORIGIN/..'

all: $(INTERPOSERS)
