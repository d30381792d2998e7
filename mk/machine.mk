# profmachine: the network benchmark for each MPI, and the script that picks one.
ifneq ($(MPI_SETS),)
all: $(BUILD)/bin/profmachine $(MPI_SETS:%=$(LIB)/profmpi/profmachine-%)
endif

$(BUILD)/bin/profmachine: bin/profmachine.sh
	install -D -m 755 $< $@

$(LIB)/profmpi/profmachine-%: share/machines/profmachine.c $(CONFIG)
	$(call announce,LD)
	$(CC) $(PROJECT_FLAGS) $(CFLAGS) -isystem $(MPI_$*_INCLUDE) $(LDFLAGS) $< $(MPI_$*_LIBRARY) \
		$(addprefix -Wl$(COMMA)-rpath$(COMMA),$(filter-out /lib/% /usr/lib/% /usr/lib64/,$(dir $(MPI_$*_LIBRARY)))) -o $@

COMMA := ,
