# The rules that all parts share, and the list of the parts.
BUILD ?= build

ifeq ($(wildcard $(BUILD)/config.mk),)
$(error $(BUILD)/config.mk is missing: run ./configure first)
endif
include $(BUILD)/config.mk

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean distclean

# `make V=1` shows the commands.
ifneq ($(V),1)
.SILENT:
endif

OBJ := $(BUILD)/obj
CONFIG := $(BUILD)/config.mk $(BUILD)/config.h
PROJECT_FLAGS := -std=c11 -Wall -Wextra -D_GNU_SOURCE -I. -I$(BUILD) $(CPPFLAGS)
COMPILE = $(CC) $(PROJECT_FLAGS) $(CFLAGS) -fPIC -pthread -MMD -MP $(OBJECT_FLAGS) -c $< -o $@
announce = mkdir -p $(@D) && echo '  $1 $(@:$(BUILD)/%=%)'
objects = $(patsubst %.c,$(OBJ)/%.o,$1)

BASE_SOURCES := $(wildcard lib/base/*.c lib/format/*.c lib/image/*.c)

all:

$(OBJ)/%.o: %.c $(CONFIG)
	$(call announce,CC)
	$(COMPILE)

# An archive, so that each program takes only the parts that it uses.
$(OBJ)/libbase.a: $(call objects,$(BASE_SOURCES))
	rm -f $@
	$(AR) rcs $@ $^

include mk/runtime.mk
include mk/interpose.mk
include mk/heap.mk
include mk/patch.mk
include mk/java.mk
include mk/pprof.mk
include mk/viewer.mk
include mk/reader.mk
include mk/profcc.mk
include mk/machine.mk
include mk/install.mk
include mk/release.mk
include mk/test.mk
include mk/checks.mk
include mk/fuzz.mk

clean:
	rm -rf $(filter-out $(BUILD)/config.%,$(wildcard $(BUILD)/*))

distclean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -path '*/mpi5' -prune -o -type f -name '*.d' -print)
