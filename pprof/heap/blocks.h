/* The live blocks that are known by their address. */
#ifndef PPROF_HEAP_BLOCKS_H
#define PPROF_HEAP_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct heap_block {
    uint64_t address; /* 0 for no block */
    uint64_t size;
    uint32_t site;
};

/* All zeros is empty; free() the slots. */
struct block_table {
    struct heap_block *slots;
    size_t capacity, count;
};

/* Returns the block that had the address, if there was one. */
struct heap_block block_table_put(struct block_table *table, struct heap_block block);
struct heap_block block_table_take(struct block_table *table, uint64_t address);

#endif
