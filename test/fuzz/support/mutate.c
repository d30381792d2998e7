/* Stands in for libFuzzer: feeds a target seeded mutations of sample files.
 * Usage: TARGET SEED COUNT FILE...   The input that is being tried is kept in ./current-input. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "pprof/util/memory.h"
#include "test/fuzz/support/fuzz.h"

#define LARGEST_SAMPLE ((size_t)1 << 20)

static size_t random_below(uint64_t *state, size_t limit)
{
    *state = hash_mix(*state, 1);
    return (size_t)(*state >> 16) % limit;
}

/* Replaces a few bytes, or the whole tail, with others. */
static void mutate(struct buffer *input, uint64_t *state)
{
    static const char *const words[] = {
        "",           "\n",    "\"",
        " => ",       "<",     "-",
        "9999999999", "E+308", "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"};
    size_t at = random_below(state, input->size + 1), left = input->size - at;
    size_t dropped =
        random_below(state, 16) ? random_below(state, 2) : random_below(state, left + 1);
    struct buffer changed = {0};
    buffer_append(&changed, input->bytes, at);
    size_t from = random_below(state, input->size + 1);
    switch (random_below(state, 4)) {
    case 0:
        buffer_append_text(&changed, words[random_below(state, COUNT_OF(words))]);
        break;
    case 1:
        buffer_append(&changed, buffer_text(input) + from,
                      random_below(state, input->size - from + 1) % 256);
        break;
    default:
        buffer_append(&changed, &(unsigned char){random_below(state, from % 2 ? 256 : 4)}, 1);
        dropped = 1;
    }
    if (dropped < left)
        buffer_append(&changed, input->bytes + at + dropped, left - dropped);
    buffer_free(input);
    *input = changed;
}

/* The copy has no spare room, in which a read past the end would go unseen. */
static void try_input(const struct buffer *input)
{
    REQUIRE(write_file_at("current-input", O_TRUNC, 0, buffer_text(input), input->size));
    uint8_t *exact = allocate(input->size, 1);
    memcpy(exact, buffer_text(input), input->size);
    LLVMFuzzerTestOneInput(exact, input->size);
    free(exact);
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 3);
    uint64_t state = hash_text(argv[1]);
    size_t count = strtoul(argv[2], NULL, 10), samples = (size_t)argc - 3;
    for (size_t i = 0; i < samples + count; i++) {
        struct buffer input = {0};
        REQUIRE(buffer_append_file(&input, argv[3 + i % samples], LARGEST_SAMPLE));
        for (size_t changes = i < samples ? 0 : 1 + random_below(&state, 4); changes > 0; changes--)
            mutate(&input, &state);
        try_input(&input);
        buffer_free(&input);
    }
    printf("tried %zu inputs\n", samples + count);
    return 0;
}
