# The viewer's page, which goes into pprof. Node builds it, or a release brings it ready-made.
# With neither, pprof is built without it.
.PHONY: viewer-page lint-viewer

NPM_TOOLS := viewer/node_modules
VIEWER_SOURCES := $(shell find viewer/src -type f) viewer/build.js viewer/package-lock.json

ifneq ($(and $(NODE),$(wildcard $(NPM_TOOLS)/.installed)),)
VIEWER_PAGE := $(BUILD)/generated/viewer.html
$(VIEWER_PAGE): $(VIEWER_SOURCES)
	$(call announce,BUNDLE)
	'$(NODE)' viewer/build.js $@
else
VIEWER_PAGE := $(wildcard viewer/dist/viewer.html)
endif

ifneq ($(VIEWER_PAGE),)
$(BUILD)/generated/viewer_page.inc: $(VIEWER_PAGE)
	mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

$(OBJ)/pprof/view/page.o: $(BUILD)/generated/viewer_page.inc
$(OBJ)/pprof/view/page.o: OBJECT_FLAGS := -DHAVE_VIEWER_PAGE
endif

NEEDS_NODE := echo 'The viewer needs Node and its npm packages: run ./configure --install-deps' >&2; exit 2

viewer-page: $(VIEWER_PAGE)
	test -n '$(VIEWER_PAGE)' || { $(NEEDS_NODE); }

lint: lint-viewer
lint-viewer:
	test -n '$(NODE)' || { $(NEEDS_NODE); }
	'$(NODE)' $(NPM_TOOLS)/typescript/bin/tsc -p viewer
	'$(NODE)' $(NPM_TOOLS)/prettier/bin/prettier.cjs --log-level warn --config viewer/.prettierrc \
		--check viewer/src 'viewer/*.js' 'test/browser/*.mjs'
	'$(NODE)' $(NPM_TOOLS)/eslint/bin/eslint.js --max-warnings 0 -c viewer/eslint.config.js viewer test/browser
