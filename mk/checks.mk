# `make bench` and `make lint`. Both need ./configure --install-deps=dev.
.PHONY: bench lint lint-format lint-layers lint-scripts

# `make bench SECTIONS='timers calls'` runs some sections alone.
bench: all
	MAKEFLAGS= PROF_TEST_BUILD='$(abspath $(BUILD))' PYTHONPATH=test \
		$(TEST_PYTHON) -B test/bench/bench.py $(SECTIONS)

C_FILES := $(shell find api bin lib pprof share test -name '*.[ch]' -o -name '*.cpp')
TIDY_STAMPS := $(patsubst %,$(BUILD)/tidy/%.ok,$(filter-out %.h,$(C_FILES)))
# How far the analyzer follows a function. clang's own 225000 takes five times as long.
TIDY_NODES := 25000
TIDY_FLAGS = $(PROJECT_FLAGS) -Iapi $(DWARF_CPPFLAGS) $(PAPI_CPPFLAGS) $(OMPT_CPPFLAGS) \
	-isystem $(MPI_$(FIRST_MPI)_INCLUDE) -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)

$(BUILD)/tidy/%.ok: % .clang-tidy $(filter %.h,$(C_FILES))
	mkdir -p $(@D)
	clang-tidy --quiet $< -- $(if $(filter %.cpp,$<),$(filter-out -std=%,$(TIDY_FLAGS)),$(TIDY_FLAGS)) \
		>$@.log 2>&1 || { cat $@.log; exit 1; }
	touch $@

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

lint-scripts:
	flake8
	mypy --cache-dir=$(BUILD)/mypy wrappers api/prof.py mk/layers.py
	shellcheck -x configure mk/*.sh .ci/run share/completion/*.bash bin/*.sh

lint-layers:
	$(PYTHON) -B mk/layers.py

lint: lint-format lint-layers lint-scripts $(TIDY_STAMPS)
	echo 'The linters found nothing.'
