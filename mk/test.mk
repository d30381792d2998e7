# The tests. `make test TESTS='-k recursion'` passes arguments to pytest.
.PHONY: test unit-tests

# Each test/unit/NAME.c is a cmocka program, built plain and under each sanitizer.
UNIT_TESTS := $(basename $(notdir $(wildcard test/unit/*.c)))
UNIT_SOURCES = $(BASE_SOURCES) $(CORE_SOURCES) $(filter-out pprof/cmd/main.c,$(PPROF_SOURCES))
SANITIZE_plain :=
SANITIZE_asan := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZE_tsan := -fsanitize=thread

# Most of pprof is compiled again only for ASan, which saves minutes.
TSAN_SOURCES = $(filter lib/% pprof/parallel/% pprof/util/%,$(UNIT_SOURCES))
UNIT_OBJECTS_plain = $(call objects,$(UNIT_SOURCES))
UNIT_OBJECTS_asan = $(UNIT_SOURCES:%.c=$(BUILD)/unit/asan/%.o)
UNIT_OBJECTS_tsan = $(TSAN_SOURCES:%.c=$(BUILD)/unit/tsan/%.o) \
	$(call objects,$(filter-out $(TSAN_SOURCES),$(UNIT_SOURCES)))

define unit_variant
$(BUILD)/unit/$1/%.o: OBJECT_FLAGS := -O1 -g1 $(SANITIZE_$1) $(DWARF_CPPFLAGS) $(PAPI_CPPFLAGS) \
	$(OMPT_CPPFLAGS)
$(BUILD)/unit/$1/test/%.o: OBJECT_FLAGS += -g2
$(BUILD)/unit/$1/%.o: %.c $(CONFIG)
	mkdir -p $$(@D)
	$$(COMPILE)

$(BUILD)/unit/$1/libunits.a: $(UNIT_OBJECTS_$1)
	mkdir -p $$(@D)
	rm -f $$@
	$(AR) rcs $$@ $$^

$(BUILD)/unit/$1/bin/%: $(BUILD)/unit/$1/test/unit/%.o $(BUILD)/unit/$1/libunits.a
	$$(call announce,LD)
	$(CC) $(CFLAGS) $(SANITIZE_$1) $(LDFLAGS) $$^ -lcmocka $(PPROF_LIBS) -o $$@

unit-tests: $(UNIT_TESTS:%=$(BUILD)/unit/$1/bin/%)
endef
$(foreach variant,plain asan tsan,$(eval $(call unit_variant,$(variant))))

pytest = MAKEFLAGS= PROF_TEST_BUILD='$1' $(TEST_PYTHON) -B -m pytest -q -rs

# Most tests wait more than they compute. Those of one file share their programs and runs.
TEST_JOBS := 3
SIDE_BY_SIDE = $(shell $(TEST_PYTHON) -c 'import xdist' 2>/dev/null && \
	echo --numprocesses=$(TEST_JOBS) --dist=loadfile)

test: all unit-tests
	test -n '$(TEST_PYTHON)' || { echo 'The tests need pytest and xxhash for Python:' \
		'run ./configure --install-deps' >&2; exit 2; }
	$(call pytest,$(abspath $(BUILD))) $(SIDE_BY_SIDE) $(TESTS)

.PHONY: soak
soak: all
	PROF_TEST_KILLS=200 $(call pytest,$(abspath $(BUILD))) test/endings/test_soak.py

# MPICH 5 and Open MPI 5 from conda-forge, beside each other in one build. Not part of CI.
.PHONY: test-mpi5
MPI5 := $(abspath $(BUILD))/mpi5

$(MPI5)/%/bin/mpicc:
	micromamba create -y -q -p $(MPI5)/$* -c conda-forge '$*>=5' $(if $(filter mpich,$*),gfortran)

# Our compilers stand in for conda's, except that MPICH's Fortran modules need a newer gfortran.
test-mpi5: export MPICH_CC = $(CC)
test-mpi5: export OMPI_CC = $(CC)
test-mpi5: export MPICH_CXX = c++
test-mpi5: export OMPI_CXX = c++
test-mpi5: export OMPI_FC = gfortran
test-mpi5: export MPICH_FC = $(MPI5)/mpich/bin/gfortran --sysroot=/ \
	-B$(dir $(shell $(CC) -print-file-name=crt1.o)) -Wl,--allow-shlib-undefined
test-mpi5: $(MPI5)/mpich/bin/mpicc $(MPI5)/openmpi/bin/mpicc
	./configure --build-dir=$(MPI5)/build $(^:%=--with-mpi=%)
	$(MAKE) BUILD=$(MPI5)/build all
	$(call pytest,$(MPI5)/build) test/mpi $(TESTS)

# The generator of large traces, for tests and benchmarks.
$(BUILD)/large_trace: $(call objects,test/bench/large_trace.c \
		$(filter-out pprof/cmd/%,$(PPROF_SOURCES))) $(OBJ)/libbase.a
	$(call announce,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(PPROF_LIBS) -o $@

unit-tests bench: $(BUILD)/large_trace
