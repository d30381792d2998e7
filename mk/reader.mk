# libprofread, which is pprof's own objects behind the functions of api/profread.h.
$(LIB)/libprofread.so.1: $(call objects,$(wildcard lib/reader/*.c) $(PPROF_SOURCES)) \
		$(OBJ)/libbase.a lib/exports/libprofread.map
	$(call announce,LD)
	$(LINK_SHARED) $(PPROF_LIBS)

$(LIB)/libprofread.so: $(LIB)/libprofread.so.1
	ln -sf $(<F) $@

all: $(LIB)/libprofread.so $(BUILD)/include/profread.h
