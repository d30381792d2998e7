# `make fuzz` runs each test/fuzz/NAME.c under libFuzzer; it needs clang and libclang-rt-dev.
# `make fuzz FUZZ_TARGETS=tau_text FUZZ_SECONDS=60` runs one, for a minute.
.PHONY: fuzz fuzzers mutators

ALL_FUZZ_TARGETS := $(basename $(notdir $(wildcard test/fuzz/*.c)))
FUZZ_TARGETS ?= $(ALL_FUZZ_TARGETS)
FUZZ_SECONDS ?= 300
FUZZ_CC ?= clang
FUZZ := $(BUILD)/fuzz
FUZZ_SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_LIBS = -Wl,--wrap=pool_allocate $(PPROF_LIBS)
FUZZ_SUPPORT := test/fuzz/support/fuzz.c pprof/cmd/main.c
# Older sanitizer runtimes fail at random under the address randomisation of newer kernels.
FIXED_ADDRESSES = $(shell setarch $$(uname -m) -R true 2>/dev/null && echo setarch $$(uname -m) -R)

$(FUZZ)/obj/pprof/cmd/main.o $(BUILD)/unit/asan/pprof/cmd/main.o: PROJECT_FLAGS += -Dmain=pprof_main

$(FUZZ)/obj/%.o: %.c $(CONFIG)
	mkdir -p $(@D)
	$(FUZZ_CC) $(PROJECT_FLAGS) $(DWARF_CPPFLAGS) -O1 -g $(FUZZ_SANITIZE) -fsanitize=fuzzer-no-link \
		-pthread -MMD -MP -c $< -o $@

$(FUZZ)/libfuzzed.a: $(patsubst %.c,$(FUZZ)/obj/%.o,$(BASE_SOURCES) $(PPROF_SOURCES))
	rm -f $@
	$(AR) rcs $@ $^

$(FUZZ)/bin/%: $(FUZZ)/obj/test/fuzz/%.o $(FUZZ_SUPPORT:%.c=$(FUZZ)/obj/%.o) $(FUZZ)/libfuzzed.a
	$(call announce,LD)
	$(FUZZ_CC) $(FUZZ_SANITIZE) -fsanitize=fuzzer $(LDFLAGS) $^ $(FUZZ_LIBS) -o $@

fuzzers: $(FUZZ_TARGETS:%=$(FUZZ)/bin/%)

# A corpus grows from run to run. An input that fails is left in $(FUZZ)/NAME-crash-*.
fuzz: fuzzers
	for target in $(FUZZ_TARGETS); do \
		PYTHONPATH=test $(TEST_PYTHON) -B -m support.fuzz_seeds $$target $(FUZZ)/corpus/$$target && \
		$(FIXED_ADDRESSES) $(FUZZ)/bin/$$target -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
			-artifact_prefix=$(FUZZ)/$$target- $(FUZZ)/corpus/$$target 2>$(FUZZ)/$$target.log || \
			{ tail -n 60 $(FUZZ)/$$target.log; exit 1; }; \
		echo "$$target: $$(tail -n 1 $(FUZZ)/$$target.log)"; \
	done

# The ordinary tests drive the same targets without libFuzzer.
$(BUILD)/unit/asan/mutate/%: $(patsubst %.c,$(BUILD)/unit/asan/%.o,test/fuzz/support/mutate.c \
		$(FUZZ_SUPPORT)) $(BUILD)/unit/asan/test/fuzz/%.o $(BUILD)/unit/asan/libunits.a
	$(call announce,LD)
	$(CC) $(CFLAGS) $(SANITIZE_asan) $(LDFLAGS) $^ $(FUZZ_LIBS) -o $@

mutators: $(ALL_FUZZ_TARGETS:%=$(BUILD)/unit/asan/mutate/%)
unit-tests: mutators
