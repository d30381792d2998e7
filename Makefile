# Builds into $(BUILD), which is laid out like the installed tree. Run ./configure first.

# A bare -j would start a thousand compilers at once, so make runs again with a job for each core.
# Before version 4.4, make does not show -j to a makefile while it reads it.
BARE_J := $(shell tr '\0' ' ' 2>/dev/null </proc/$$PPID/cmdline | grep -E ' (-[a-z]*j|--jobs) ([^0-9]|$$)')

ifeq ($(BARE_J),)
include mk/build.mk
else
.PHONY: with-a-job-for-each-core $(MAKECMDGOALS)
$(or $(MAKECMDGOALS),all): with-a-job-for-each-core
	@:
with-a-job-for-each-core:
	@$(MAKE) --no-print-directory -j$$(OMP_NUM_THREADS= nproc) $(MAKECMDGOALS)
endif
