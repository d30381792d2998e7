# The tarball, the Debian package, and the checks of a release that are too slow for CI.
.PHONY: dist distcheck deb test-builds test-aarch64

DIST := profmpi-$(VERSION)
DIST_FILES := .ci .clang-format .clang-tidy .gitignore LICENSE Makefile README.md api bin configure \
	docs lib mk pprof setup.cfg share test viewer wrappers

dist: viewer-page
	rm -rf $(BUILD)/$(DIST) && mkdir $(BUILD)/$(DIST)
	tar -c --exclude=node_modules --exclude=__pycache__ $(wildcard $(DIST_FILES)) | tar -x -C $(BUILD)/$(DIST)
	install -D -m 644 $(VIEWER_PAGE) $(BUILD)/$(DIST)/viewer/dist/viewer.html
	tar -czf $(DIST).tar.gz -C $(BUILD) --sort=name --owner=0 --group=0 --numeric-owner $(DIST)
	rm -rf $(BUILD)/$(DIST)
	echo 'Made $(DIST).tar.gz'

distcheck: dist
	MAKEFLAGS= $(MPI_ENVIRONMENT) sh mk/distcheck.sh $(DIST).tar.gz

deb: all $(MANUAL_PAGES)
	rm -rf $(BUILD)/deb
	$(MAKE) --no-print-directory install DESTDIR=$(BUILD)/deb/debian/profmpi PREFIX=/usr >/dev/null
	sh mk/deb.sh $(BUILD) $(VERSION)

test-builds:
	MAKEFLAGS= sh mk/builds.sh $(BUILD)/builds

# Needs gcc-aarch64-linux-gnu, qemu-user, and libcmocka-dev:arm64 or a copy of it in AARCH64_ROOT.
AARCH64 := $(BUILD)/aarch64
AARCH64_LIBRARIES = $(AARCH64_ROOT)/usr/lib/aarch64-linux-gnu
test-aarch64:
	./configure --build-dir=$(AARCH64) --without-mpi --without-fortran CC=aarch64-linux-gnu-gcc \
		CFLAGS='-O2 -g -Werror' CPPFLAGS='-idirafter /usr/include' LDFLAGS=-L$(AARCH64_LIBRARIES)
	$(MAKE) BUILD=$(AARCH64) runtime $(UNIT_TESTS:%=$(AARCH64)/unit/plain/bin/%)
	cd $(AARCH64) && for program in $(UNIT_TESTS); do \
		qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=$(AARCH64_LIBRARIES) \
			unit/plain/bin/$$program || exit; done
