# The JVMTI agent and profmpi.jar. Both run on any JVM from 8 on.
BYTECODE_SOURCES := $(wildcard lib/java/bytecode/*.c)

$(BUILD)/unit/asan/mutate/java_class: $(BYTECODE_SOURCES:%.c=$(BUILD)/unit/asan/%.o)
$(BUILD)/fuzz/bin/java_class: $(BYTECODE_SOURCES:%.c=$(BUILD)/fuzz/obj/%.o)

ifneq ($(JDK),)
JDK_CPPFLAGS := -isystem $(JDK)/include -isystem $(JDK)/include/linux
CLASSES := $(OBJ)/classes
QUICK_JVM := -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC

$(OBJ)/lib/java/%.o: OBJECT_FLAGS := -fvisibility=hidden -fno-plt $(JDK_CPPFLAGS)
$(BUILD)/tidy/lib/java/%.ok $(BUILD)/tidy/test/java/%.ok: PROJECT_FLAGS += $(JDK_CPPFLAGS)

$(LIB)/profmpi/profmpi.jar: api/profmpi/Prof.java lib/java/ProfmpiTimers.java $(CONFIG)
	$(call announce,JAVAC)
	rm -rf $(CLASSES) && mkdir -p $(CLASSES)
	$(JDK)/bin/javac $(QUICK_JVM) --release 8 -Xlint:-options -proc:none -d $(CLASSES) \
		$(filter %.java,$^)
	$(JDK)/bin/jar $(QUICK_JVM) cf $@ -C $(CLASSES) profmpi

# Inside the agent, so that it needs no file at run time.
$(GEN)/timers_class.c: $(LIB)/profmpi/profmpi.jar
	mkdir -p $(@D)
	{ echo 'const unsigned char timers_class[] = {' && \
		od -An -v -tu1 $(CLASSES)/java/lang/ProfmpiTimers.class | sed 's/[0-9][0-9]*/&,/g' && \
		echo '}; const __SIZE_TYPE__ timers_class_size = sizeof timers_class;'; } >$@

$(OBJ)/lib/java/timers_class.o: $(GEN)/timers_class.c
	$(call announce,CC)
	$(COMPILE)

$(LIB)/profmpi/libprof-java.so: $(call objects,$(wildcard lib/java/*.c) $(BYTECODE_SOURCES)) \
		$(OBJ)/lib/java/timers_class.o $(OBJ)/libbase.a $(LIB)/libprof.so.1 \
		lib/exports/libprof-java.map
	$(call announce,LD)
	$(LINK_SHARED) -Wl,-z,now -Wl,-rpath,'$$ORIGIN/..'

all: $(LIB)/profmpi/libprof-java.so
endif
