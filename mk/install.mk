# `make install`, `make uninstall` and `make demo`.
.PHONY: install uninstall demo

VERSION := $(shell sed -n 's/.*PROFMPI_VERSION "\(.*\)"/\1/p' lib/base/version.h)
INSTALL_ROOT = $(DESTDIR)$(PREFIX)
MANIFEST := share/profmpi/installed-files

# $(call ship,PLACE,SOURCES) copies files to that folder of the tree, with the version filled in.
define ship_file
$(BUILD)/$1: $2 lib/base/version.h
	mkdir -p $$(@D)
	$(if $(filter %.in,$2),sed 's/@VERSION@/$(VERSION)/' $$< >$$@,cp $$< $$@)
SHIPPED += $(BUILD)/$1
endef
ship = $(foreach file,$2,$(eval $(call ship_file,$1/$(notdir $(file:.in=)),$(file))))

$(call ship,lib/pkgconfig,share/pkgconfig/prof.pc.in $(if $(MPI_SETS),share/pkgconfig/profmpi.pc.in))
$(call ship,lib/cmake/profmpi,$(wildcard share/cmake/*))
$(call ship,share/profmpi/examples,$(wildcard share/examples/*))
$(call ship,share/profmpi/machines,$(wildcard share/machines/*))
$(call ship,share/doc/profmpi,LICENSE README.md)
$(call ship,share/doc/profmpi/docs,$(wildcard docs/*.* docs/*/*.*))
$(call ship,share/zsh/site-functions,share/completion/_profmpi)
$(eval $(call ship_file,share/modulefiles/profmpi/$(VERSION),share/modulefile.in))
$(foreach name,pprof profmpi profrun profcc profcxx proffc,\
	$(eval $(call ship_file,share/bash-completion/completions/$(name),share/completion/profmpi.bash)))
all: $(SHIPPED)

# A program's manual page is made from its --help, so that the two cannot differ.
MANUAL_PAGES := $(patsubst %,$(BUILD)/share/man/man1/%.1,pprof profmpi profrun profcc profcxx proffc)
MANUAL_PAGES += $(if $(MPI_SETS),$(BUILD)/share/man/man1/profmachine.1)
$(BUILD)/share/man/man1/%.1: $(BUILD)/bin/% mk/manual.awk
	mkdir -p $(@D)
	$< --help $(if $(filter pprof profmpi,$*),--verbose) | awk -v name=$* -v version=$(VERSION) -f mk/manual.awk >$@

# install(1) replaces a file rather than writing into it, so running jobs keep their libraries.
install: all $(MANUAL_PAGES)
	mkdir -p "$$ROOT/$(dir $(MANIFEST))"
	cd $(BUILD) && find bin include lib share ! -type d | sort >"$$ROOT/$(MANIFEST)"
	cd $(BUILD) && while read -r file; do \
		if [ -L $$file ]; then mkdir -p "$$ROOT/$${file%/*}" && ln -sf $$(readlink $$file) "$$ROOT/$$file"; \
		else install -D -m $$(test -x $$file && echo 755 || echo 644) $$file "$$ROOT/$$file"; \
		fi || exit; done <"$$ROOT/$(MANIFEST)"
	$(UPDATE_LOADER)
	echo "Installed in $$ROOT"

uninstall:
	test -f "$$ROOT/$(MANIFEST)" || { echo "profmpi is not installed in $$ROOT;" \
		"configure with the --prefix that it was installed with" >&2; exit 2; }
	cd "$$ROOT" && files="$$(cat $(MANIFEST)) $(MANIFEST)" && rm -f $$files && \
		for folder in $$(dirname $$files | grep profmpi | sort -ru); do rmdir $$folder 2>/dev/null || true; done
	$(UPDATE_LOADER)
	echo "Removed from $$ROOT"

UPDATE_LOADER = if [ -z '$(DESTDIR)' ] && [ "$$(id -u)" = 0 ]; then PATH="$$PATH:/sbin" ldconfig || true; fi
install uninstall: export ROOT = $(if $(filter /%,$(firstword $(INSTALL_ROOT))),,$(CURDIR)/)$(INSTALL_ROOT)

FIRST_MPI := $(firstword $(MPI_SETS))
# Open MPI wants these on a small machine and in a container; other MPIs ignore them.
MPI_ENVIRONMENT := OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
	OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

ifeq ($(FIRST_MPI),)
demo:
	echo 'The demo needs MPI: run ./configure --install-deps' >&2; exit 2
else
$(BUILD)/demo/stencil: share/examples/stencil.c $(LIBRARIES) $(BUILD)/include/prof.h
	$(call announce,MPICC)
	$(MPI_$(FIRST_MPI)_CC) -g -O2 -I$(BUILD)/include $< -o $@ -L$(LIB) \
		-Wl,-rpath,'$$ORIGIN/../lib' -lprofmpi

demo: all $(BUILD)/demo/stencil
	$(MPI_ENVIRONMENT) PROFMPI_DIR=$(BUILD)/demo \
		$(or $(MPI_$(FIRST_MPI)_EXEC),mpiexec) -n 2 $(BUILD)/demo/stencil
	$(BUILD)/bin/pprof $(BUILD)/demo
	printf '\nMore reports: %s\n' '$(BUILD)/bin/pprof callpath $(BUILD)/demo, or --help'
endif
