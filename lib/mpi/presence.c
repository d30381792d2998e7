#include "lib/mpi/presence.h"

#include <fcntl.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/launcher.h"

/* Each rank holds a read lock on one byte of a folder that they all see. That writes nothing, and
 * goes away with the process. */
#define MEETING_PLACE "/dev/shm"
#define RANK_BITS 22
#define GRACE_MS 1000
#define POLL_MS 10

static int place = -1;

static struct flock byte_of(int rank, short type)
{
    uint64_t job_bits = launcher()->job << RANK_BITS & (UINT64_MAX >> 2);
    return (struct flock){
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)job_bits + rank, .l_len = 1};
}

void presence_announce(void)
{
    /* Across hosts, one host could see a gap that the others do not. */
    const struct launcher *job = launcher();
    if (place >= 0 || !job->job || job->ranks == 1 || job->local_ranks != job->ranks)
        return;
    struct flock mark = byte_of(job->rank, F_RDLCK);
    place = open(MEETING_PLACE, O_RDONLY | O_CLOEXEC);
    if (place >= 0 && fcntl(place, F_OFD_SETLK, &mark) != 0)
        presence_withdraw();
}

static bool is_present(int rank)
{
    struct flock probe = byte_of(rank, F_WRLCK);
    return rank == launcher()->rank || fcntl(place, F_OFD_GETLK, &probe) != 0 ||
           probe.l_type != F_UNLCK;
}

bool presence_is_partial(void)
{
    int waited = 0;
    for (int rank = 0; place >= 0 && rank < launcher()->ranks; rank++) {
        /* The wait covers an MPI whose start-up does not synchronise. */
        for (; !is_present(rank); waited += POLL_MS) {
            if (waited >= GRACE_MS)
                return true;
            sleep_milliseconds(POLL_MS);
        }
    }
    return false;
}

void presence_withdraw(void)
{
    if (place >= 0)
        close(place);
    place = -1;
}
