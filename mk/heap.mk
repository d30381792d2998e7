# The library that `profrun --heap` preloads. mk/interpose.mk links it.
# The compiler must not take these for the C library's functions, and turn one into another.
$(OBJ)/lib/heap/%.o: OBJECT_FLAGS := -fvisibility=hidden -fno-lto -fno-plt -fno-builtin-malloc \
	-fno-builtin-free -fasynchronous-unwind-tables -ftls-model=initial-exec

$(LIB)/profmpi/libprof-heap.so: $(call interposers,) $(call objects,$(wildcard lib/heap/*.c))
