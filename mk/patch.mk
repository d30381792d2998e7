# The library that libprof.so loads for `profrun --functions`.
ifneq ($(and $(CAPSTONE_LIBS),$(filter x86_64%,$(shell $(CC) -dumpmachine))),)
PATCH_FLAGS := -fno-semantic-interposition -fno-lto -fasynchronous-unwind-tables
$(OBJ)/lib/patch/%.o: OBJECT_FLAGS := $(PATCH_FLAGS)
# The gates save only the general registers around this file's code.
$(OBJ)/lib/patch/quick.o: OBJECT_FLAGS := $(PATCH_FLAGS) -O2 -mgeneral-regs-only \
	-fno-stack-protector -fno-sanitize=all

$(OBJ)/lib/patch/gates.o: lib/patch/gates.S $(CONFIG)
	$(call announce,AS)
	$(COMPILE)

$(LIB)/profmpi/libprof-patch.so: $(call objects,$(wildcard lib/patch/*.c)) \
		$(OBJ)/lib/patch/gates.o $(OBJ)/libbase.a $(LIB)/libprof.so.1 lib/exports/libprof-patch.map
	$(call announce,LD)
	$(LINK_SHARED) -Wl,-z,now -Wl,-rpath,'$$ORIGIN/..'

all: $(LIB)/profmpi/libprof-patch.so
endif

$(BUILD)/fuzz/bin/function_symbols: \
	$(patsubst %,$(BUILD)/fuzz/obj/lib/features/functions/%.o,elf_image symbol_list symbol_lines spelling)
