#include "pprof/util/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "pprof/util/memory.h"

/* Three significant digits, or more if all stand before the point. */
static struct readable with_unit(double value, const char *unit)
{
    struct readable out;
    int decimals = (fabs(value) < 99.95) + (fabs(value) < 9.995);
    if (fabs(value) < 1e12)
        snprintf(out.text, sizeof out.text, "%.*f %s", decimals, value, unit);
    else
        snprintf(out.text, sizeof out.text, "%.2e %s", value, unit);
    return out;
}

struct readable readable_seconds(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    if (seconds == 0)
        return (struct readable){"0 s"};
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && fabs(seconds) < 0.9995; unit++)
        seconds *= 1000;
    return with_unit(seconds, units[unit]);
}

struct readable readable_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && bytes >= 1024; unit++)
        bytes /= 1024;
    if (bytes != floor(bytes) || bytes >= 1024)
        return with_unit(bytes, units[unit]);
    struct readable out;
    snprintf(out.text, sizeof out.text, "%d %s", (int)bytes, units[unit]);
    return out;
}

struct readable readable_prefixed(double amount)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t prefix = 0;
    for (; prefix + 1 < COUNT_OF(prefixes) && fabs(amount) >= 999.5; prefix++)
        amount /= 1000;
    struct readable out = with_unit(amount, prefixes[prefix]);
    if (!prefix)
        snprintf(out.text, sizeof out.text, "%.3g", amount);
    return out;
}

struct readable readable_count(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct readable out = {{0}};
    char *at = out.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    return out;
}

struct readable readable_share(double share)
{
    struct readable out;
    snprintf(out.text, sizeof out.text, fabs(share) < 1e6 ? "%.1f%%" : "%.2e%%", 100 * share);
    return out;
}
