# profcc, profcxx and proffc, which are one program, and the rewriter behind their --source.
PROFCC_SHARED := $(call objects,bin/words.c pprof/util/memory.c pprof/util/map.c \
	pprof/util/folder.c pprof/symbols/spellings.c) $(OBJ)/libbase.a

.PHONY: profcc
all: profcc
profcc: $(addprefix $(BUILD)/bin/,profcc profcxx proffc)

$(BUILD)/bin/profcc: $(call objects,$(wildcard bin/profcc/*.c)) $(PROFCC_SHARED)
	$(call announce,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(RUNTIME_LIBS) -o $@

$(BUILD)/bin/profcxx $(BUILD)/bin/proffc: $(BUILD)/bin/profcc
	ln -sf profcc $@

ifneq ($(LIBCLANG_LIBS),)
profcc: $(LIB)/profmpi/rewrite $(LIB)/profmpi/source_timers.h $(BUILD)/include/prof_auto.h \
	$(LIB)/profmpi/libclang/stdatomic.h

$(OBJ)/bin/rewrite/%.o: OBJECT_FLAGS := $(LIBCLANG_CPPFLAGS)
$(BUILD)/tidy/bin/rewrite/%: PROJECT_FLAGS += $(LIBCLANG_CPPFLAGS)
$(BUILD)/tidy/test/profcc/programs/c/%: PROJECT_FLAGS += $(addprefix -Itest/profcc/programs/c/,inc vendor)

$(LIB)/profmpi/rewrite: $(call objects,$(wildcard bin/rewrite/*.c)) $(PROFCC_SHARED)
	$(call announce,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBCLANG_LIBS) $(RUNTIME_LIBS) -o $@

$(LIB)/profmpi/source_timers.h: bin/rewrite/source_timers.h
	mkdir -p $(@D)
	cp $< $@

$(LIB)/profmpi/libclang/stdatomic.h: bin/rewrite/libclang_stdatomic.h
	mkdir -p $(@D)
	cp $< $@
endif

# Builds pprof with a timer in every function and loop, and runs its tests on it. Not part of CI.
.PHONY: test-source
test-source: all
	$(call pytest,$(abspath $(BUILD))) test/profcc/self_build.py
