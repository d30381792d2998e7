# The tests. `make test TESTS='-k recursion'` passes arguments to pytest.
.PHONY: test unit-tests

# Each test/unit/NAME.c is a cmocka program, built plain and under each sanitizer.
UNIT_TESTS := $(basename $(notdir $(wildcard test/unit/*.c)))
UNIT_SOURCES = $(BASE_SOURCES) $(CORE_SOURCES) $(filter-out pprof/cmd/main.c,$(PPROF_SOURCES))
SANITIZE_plain :=
SANITIZE_asan := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZE_tsan := -fsanitize=thread

define unit_variant
$(BUILD)/unit/$1/%.o: OBJECT_FLAGS := -O1 $(SANITIZE_$1) $(DWARF_CPPFLAGS) $(PAPI_CPPFLAGS)
$(BUILD)/unit/$1/%.o: %.c $(CONFIG)
	mkdir -p $$(@D)
	$$(COMPILE)

$(BUILD)/unit/$1/libunits.a: $(UNIT_SOURCES:%.c=$(BUILD)/unit/$1/%.o)
	rm -f $$@
	$(AR) rcs $$@ $$^

$(BUILD)/unit/$1/bin/%: $(BUILD)/unit/$1/test/unit/%.o $(BUILD)/unit/$1/libunits.a
	$$(call announce,LD)
	$(CC) $(CFLAGS) $(SANITIZE_$1) $(LDFLAGS) $$^ -lcmocka $(PPROF_LIBS) -o $$@

unit-tests: $(UNIT_TESTS:%=$(BUILD)/unit/$1/bin/%)
endef
$(foreach variant,plain asan tsan,$(eval $(call unit_variant,$(variant))))

test: all unit-tests
	test -n '$(TEST_PYTHON)' || { echo 'The tests need pytest and xxhash for Python:' \
		'run ./configure --install-deps' >&2; exit 2; }
	MAKEFLAGS= PROF_TEST_BUILD='$(abspath $(BUILD))' $(TEST_PYTHON) -B -m pytest -q -rs $(TESTS)
