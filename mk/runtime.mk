# The libraries and profrun. docs/architecture.md says how they fit together.
CORE_SOURCES := $(wildcard lib/core/*.c lib/features/*.c lib/features/*/*.c lib/output/*.c \
	lib/trace/*.c lib/api/*.c)
CORE_OBJECTS := $(call objects,$(CORE_SOURCES))
MPI_SOURCES := $(wildcard lib/mpi/*.c)
FRONT_SOURCES := $(addprefix lib/front/,choose.c hidden.c resolve.c)
LIB := $(BUILD)/lib
GEN := $(BUILD)/generated
BINDINGS := c fortran f08
RUNTIME_LIBS := -pthread -ldl
# A cross compiler knows its own.
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

# The libraries stay loaded for their work at exit.
LINK_SHARED = $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,nodelete -Wl,-Bsymbolic-functions \
	-Wl,-soname,$(@F) -Wl,--version-script,$(filter %.map,$^) $(filter-out %.map,$^) \
	$(RUNTIME_LIBS) -o $@
# One object in which only the export list's names are still global.
define LINK_SEALED
mkdir -p $(@D)
$(CC) -r -nostdlib $(filter-out %.txt,$^) -o $@
$(OBJCOPY) --wildcard --keep-global-symbols=lib/exports/static.txt $@
endef
define ARCHIVE
$(call announce,AR)
rm -f $@
$(AR) rcs $@ $^
endef

LIBRARIES := $(LIB)/libprof.so.1 $(LIB)/libprof.so $(LIB)/libprof.a $(LIB)/profmpi/prof_start.o
# Link-time optimisation would undo the sealing of the archives.
$(OBJ)/lib/%.o: OBJECT_FLAGS := -fno-semantic-interposition -fno-lto $(PAPI_CPPFLAGS) \
	$(OMPT_CPPFLAGS)

$(LIB)/libprof.so.1: $(CORE_OBJECTS) $(OBJ)/lib/front/endings.o $(OBJ)/lib/front/thread_starts.o \
		$(OBJ)/libbase.a lib/exports/libprof.map
	$(call announce,LD)
	$(LINK_SHARED) -Wl,-z,now

$(LIB)/libprof.so $(LIB)/libprofmpi.so: $(LIB)/%.so: lib/front/%.ld
	mkdir -p $(@D)
	cp $< $@

$(LIB)/profmpi/%.o: lib/front/anchor.c $(CONFIG)
	mkdir -p $(@D)
	$(CC) $(CFLAGS) -g0 -fPIC -fno-lto -Wno-attributes -DANCHORED=$* -c $< -o $@

$(OBJ)/sealed/prof.o: $(CORE_OBJECTS) $(OBJ)/libbase.a lib/exports/static.txt
	$(LINK_SEALED)

$(LIB)/libprof.a: $(OBJ)/sealed/prof.o
	$(ARCHIVE)

$(BUILD)/include/%: api/%
	mkdir -p $(@D)
	cp $< $@

$(LIB)/profmpi/python/%.py: api/%.py
	mkdir -p $(@D)
	cp $< $@

# The module has only interfaces, so there is no object to link.
$(BUILD)/include/prof.mod: api/prof.f90 $(CONFIG)
	$(call announce,FC)
	$(FC) -fsyntax-only -J$(@D) $<
	touch $@

$(BUILD)/bin/profrun: $(call objects,$(wildcard bin/profrun.c bin/preload.c \
		bin/executable.c bin/java.c lib/features/counters/*events.c \
		lib/features/counters/papi_library.c)) $(OBJ)/libbase.a
	$(call announce,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(RUNTIME_LIBS) -o $@

# The wrapper set and the archive of the MPI called $1.
define mpi_set
$1_FLAGS := -isystem $(MPI_$1_INCLUDE) -fno-semantic-interposition -fno-lto
$1_SUPPORT := $(MPI_SOURCES:lib/mpi/%.c=$(OBJ)/$1/support/%.o)
$1_GENERATED := $(foreach name,table $(BINDINGS) $(BINDINGS:=_static),$(GEN)/$1/$(name).c)
LIBRARIES += $(LIB)/profmpi/libprofmpi-$1.so $(LIB)/libprofmpi-$1.a

$(GEN)/$1/symbols.txt: $(wildcard wrappers/*.py) lib/mpi/abi.h $(CONFIG) $(MPI_$1_LIBRARY)
	$$(call announce,GEN)
	$(CC) $(PROJECT_FLAGS) $$($1_FLAGS) -E lib/mpi/abi.h -o $$(@D)/mpi.i
	$(PYTHON) -B -m wrappers set $$(@D) $$(@D)/mpi.i $(MPI_$1_LIBRARY) $(MPI_$1_FORTRAN_LIBRARIES)

$$($1_GENERATED): $(GEN)/$1/symbols.txt ;

$(OBJ)/$1/support/%.o: OBJECT_FLAGS := $$($1_FLAGS)
$(OBJ)/$1/support/%.o: lib/mpi/%.c $(CONFIG)
	$$(call announce,CC)
	$$(COMPILE)

# Line numbers are enough for thousands of generated functions, and halve the time.
$(OBJ)/$1/generated/%.o: OBJECT_FLAGS := $$($1_FLAGS) $(if $(filter -g%,$(CFLAGS)),-g1) \
	-fno-stack-protector -fno-plt
$(OBJ)/$1/generated/%.o: $(GEN)/$1/%.c
	$$(call announce,CC)
	$$(COMPILE)

$(LIB)/profmpi/libprofmpi-$1.so: $$($1_SUPPORT) \
		$(foreach name,table $(BINDINGS),$(OBJ)/$1/generated/$(name).o) $(OBJ)/libbase.a \
		$(LIB)/libprof.so.1 lib/exports/set.map
	$$(call announce,LD)
	$$(LINK_SHARED) -Wl,-z,lazy

$(OBJ)/$1/sealed/profmpi_c.o: $(CORE_OBJECTS) $$($1_SUPPORT) $(OBJ)/$1/generated/c.o \
		$(OBJ)/$1/generated/c_static.o $(OBJ)/libbase.a lib/exports/static.txt
	$$(LINK_SEALED)

$(OBJ)/$1/sealed/profmpi_%.o: $(OBJ)/$1/generated/%.o $(OBJ)/$1/generated/%_static.o \
		lib/exports/static.txt
	$$(LINK_SEALED)

$(LIB)/libprofmpi-$1.a: $(BINDINGS:%=$(OBJ)/$1/sealed/profmpi_%.o)
	$$(ARCHIVE)
endef
$(foreach set,$(MPI_SETS),$(eval $(call mpi_set,$(set))))

ifneq ($(MPI_SETS),)
LIBRARIES += $(LIB)/libprofmpi.so.1 $(LIB)/libprofmpi.so $(LIB)/profmpi/profmpi_anchor.o \
	$(LIB)/profmpi/stub.so $(LIB)/libprofmpi.a

$(GEN)/jumps.S: $(MPI_SETS:%=$(GEN)/%/symbols.txt)
	$(PYTHON) -B -m wrappers front $@ $^

$(OBJ)/jumps.o: $(GEN)/jumps.S
	$(call announce,AS)
	$(COMPILE)

$(LIB)/libprofmpi.so.1: $(OBJ)/jumps.o $(call objects,$(FRONT_SOURCES) lib/front/stub.c) \
		$(OBJ)/libbase.a $(LIB)/libprof.so.1 lib/exports/libprofmpi.map
	$(call announce,LD)
	$(LINK_SHARED) -Wl,-rpath,'$$ORIGIN'

$(LIB)/profmpi/stub.so: $(OBJ)/lib/front/stub.o
	mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,libprofmpi.so.1 $< -o $@

$(LIB)/libprofmpi.a: $(LIB)/libprofmpi-$(firstword $(MPI_SETS)).a
	ln -sf $(<F) $@
endif

.PHONY: runtime
runtime: $(LIBRARIES) $(addprefix $(BUILD)/include/,prof.h prof_auto.h prof.f90 $(if $(FC),prof.mod)) \
	$(LIB)/profmpi/python/prof.py $(BUILD)/bin/profrun
all: runtime
