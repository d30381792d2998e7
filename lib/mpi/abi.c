#include "lib/mpi/abi.h"

#include <errno.h>
#include <pthread.h>

#include "lib/base/loaded.h"

static int report_nothing(void *state, MPI_Status *status)
{
    (void)state;
    *status = (MPI_Status){0};
    return MPI_SUCCESS;
}

static int free_nothing(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel_nothing(void *state, int complete)
{
    (void)state, (void)complete;
    return MPI_SUCCESS;
}

MPI_Fint fortran_completed_request(void)
{
    MPI_Request request;
    PMPI_Grequest_start(report_nothing, free_nothing, cancel_nothing, NULL, &request);
    PMPI_Grequest_complete(request);
    return PMPI_Request_c2f(request);
}

/* Weak, since a C program has no Fortran library. The names are those of the ABIs. */
#define WEAK __attribute__((weak))

#ifdef OPEN_MPI
extern WEAK int mpi_fortran_in_place_;

bool fortran_is_in_place(const void *buffer)
{
    return buffer && buffer == &mpi_fortran_in_place_;
}

bool fortran_ignores_status(const void *status)
{
    return status == MPI_F_STATUS_IGNORE || status == MPI_F_STATUSES_IGNORE;
}

#else
extern WEAK void *in_place_address __asm__("MPIR_F_MPI_IN_PLACE");
extern WEAK void learn_addresses(void) __asm__("mpirinitf_");
extern WEAK int f08_in_place __asm__("MPIR_F08_MPI_IN_PLACE");
extern WEAK int f08_status_ignore __asm__("MPIR_F08_MPI_STATUS_IGNORE_OBJ");
extern WEAK int f08_statuses_ignore __asm__("MPIR_F08_MPI_STATUSES_IGNORE_OBJ");

static const void *in_place;

/* MPICH learns the addresses in its first Fortran call, but we need them before that one. The
 * library may also have been loaded after us, where no weak reference reaches. */
static void learn(void)
{
    int saved_errno = errno;
    void **address = &in_place_address;
    void (*initialise)(void) = learn_addresses;
    if (!address) {
        address = loaded_symbol("MPIR_F_MPI_IN_PLACE", NULL);
        initialise = (void (*)(void))loaded_symbol("mpirinitf_", NULL);
    }
    if (address && !*address && initialise)
        initialise();
    in_place = address ? *address : NULL;
    errno = saved_errno;
}

static void learn_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, learn);
}

bool fortran_is_in_place(const void *buffer)
{
    learn_once();
    return buffer && (buffer == in_place || buffer == &f08_in_place);
}

bool fortran_ignores_status(const void *status)
{
    learn_once();
    return status && (status == MPI_F_STATUS_IGNORE || status == MPI_F_STATUSES_IGNORE ||
                      status == &f08_status_ignore || status == &f08_statuses_ignore);
}
#endif
