# pprof, which needs no MPI.
PPROF_SOURCES := $(wildcard pprof/*/*.c)
PPROF_LIBS := $(DWARF_LIBS) $(ZSTD_LIBS) $(EXPAT_LIBS) $(OTF2_LIBS) $(ZLIB_LIBS) -pthread -ldl -lm

all: $(BUILD)/bin/pprof $(BUILD)/bin/profmpi

$(OBJ)/pprof/symbols/%.o: OBJECT_FLAGS := $(DWARF_CPPFLAGS)

$(BUILD)/bin/pprof: $(call objects,$(PPROF_SOURCES)) $(OBJ)/libbase.a
	$(call announce,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(PPROF_LIBS) -o $@

$(BUILD)/bin/profmpi: $(BUILD)/bin/pprof
	ln -sf pprof $@

# A plug-in for each MPI, which pprof loads under that MPI's mpiexec. It names no library.
all: $(MPI_SETS:%=$(LIB)/profmpi/pprof-%.so)

$(LIB)/profmpi/pprof-%.so: pprof/parallel/mpi/link.c pprof/parallel/link.h lib/base/version.h \
		$(CONFIG)
	$(call announce,LD)
	$(CC) $(PROJECT_FLAGS) $(CFLAGS) -isystem $(MPI_$*_INCLUDE) -fPIC -shared $(LDFLAGS) $< -o $@
