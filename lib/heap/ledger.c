#include "lib/heap/ledger.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/pages.h"

#define MOST_OUTSIDERS 8192

CACHE_ALIGNED ledger_row ledger_first_rows[LEDGER_FIRST_ROWS];
CACHE_ALIGNED ledger_row *_Atomic ledger_later_rows;

static void grow(void)
{
    size_t size = LEDGER_LATER_ROWS * sizeof(ledger_row);
    ledger_row *rows = pages_take(size);
    if (!rows)
        return;
    /* They are used at random. MPI may have patched madvise(). */
    int saved_errno = errno;
    syscall(SYS_madvise, rows, size, MADV_HUGEPAGE);
    errno = saved_errno;
    ledger_later_rows = rows;
}

void ledger_count_outsider(int change)
{
    static CACHE_ALIGNED _Atomic int64_t outsiders;
    static _Atomic bool has_tried;
    if (!LOAD(has_tried) && atomic_fetch_add(&outsiders, change) > MOST_OUTSIDERS &&
        !atomic_exchange(&has_tried, true))
        grow();
}
