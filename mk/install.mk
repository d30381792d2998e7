# `make install` and `make demo`.
.PHONY: install demo

INSTALL_ROOT = $(DESTDIR)$(PREFIX)

# install(1) replaces a file rather than writing into it, so running jobs keep their libraries.
install: all
	cd $(BUILD) && find bin include lib -type f | while read -r file; do \
		install -D -m $$(test -x $$file && echo 755 || echo 644) $$file "$$ROOT/$$file" || exit; done
	cd $(BUILD) && find bin lib -type l | while read -r link; do \
		ln -sf $$(readlink $$link) "$$ROOT/$$link" || exit; done
	install -D -m 644 -t "$$ROOT/share/profmpi/examples" share/examples/*
	install -D -m 644 -t "$$ROOT/share/doc/profmpi" LICENSE $(wildcard README.md docs/*.md)
	if [ -z '$(DESTDIR)' ] && [ "$$(id -u)" = 0 ]; then PATH="$$PATH:/sbin" ldconfig || true; fi
	echo "Installed in $$ROOT"
install: export ROOT = $(if $(filter /%,$(firstword $(INSTALL_ROOT))),,$(CURDIR)/)$(INSTALL_ROOT)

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
