/* A machine file. Whatever is accepted must be fit for a replay. */
#include "pprof/predict/machine.h"

#include <math.h>

#include "test/fuzz/support/fuzz.h"

static bool is_time(double value)
{
    return isfinite(value) && value >= 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct machine_description machine = {0};
    struct buffer content = {0};
    struct messages messages = {0};
    struct pool pool = {0};
    buffer_append(&content, data, size);
    bool is_valid = machine_read(&machine, "machine", &content, &pool, &messages);
    REQUIRE(is_valid == (messages.texts[SEVERITY_ERROR].count == 0));
    for (size_t reach = 0; is_valid && reach < REACH_COUNT; reach++) {
        REQUIRE(is_time(machine.links[reach].terms.latency));
        for (size_t bits = 0; bits < LENGTH_CLASSES; bits++)
            REQUIRE(is_time(machine.links[reach].terms.per_byte[bits]));
    }
    REQUIRE(!is_valid || !machine.cpu_speed.given || machine.cpu_speed.value > 0);
    REQUIRE(!is_valid || !machine.ranks_per_host.given || machine.ranks_per_host.value >= 1);
    buffer_free(&content);
    messages_clear(&messages);
    pool_free(&pool);
    return 0;
}
