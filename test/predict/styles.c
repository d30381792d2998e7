/* Two ranks pass a message back and forth in the style that the argument names. In turn, each first
 * works in the timer "work", so that the other has to wait. With none, each style has a turn. */
#include <mpi.h>
#include <prof.h>
#include <string.h>

#define ROUNDS 4
#define BYTES 200000
#define WORK_SECONDS 0.002

static char data[BYTES];
static int peer;
static MPI_Win window;

static void blocking(int sends)
{
    if (sends)
        MPI_Send(data, BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(data, BYTES, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void synchronous(int sends)
{
    if (sends)
        MPI_Ssend(data, BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
    else
        blocking(0);
}

static void persistent(int sends)
{
    MPI_Request request;
    if (sends)
        MPI_Send_init(data, BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
    else
        MPI_Recv_init(data, BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

static void testing(int sends)
{
    MPI_Request request;
    if (sends)
        MPI_Isend(data, BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
    else
        MPI_Irecv(data, BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
    for (int is_complete = 0; !is_complete;)
        MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE);
}

static void probing(int sends)
{
    for (int has_come = sends; !has_come;)
        MPI_Iprobe(peer, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
    blocking(sends);
}

static void matching(int sends)
{
    MPI_Message message;
    MPI_Request request;
    if (sends) {
        blocking(1);
        return;
    }
    MPI_Mprobe(peer, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(data, BYTES, MPI_BYTE, &message, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void exchanging(int sends)
{
    (void)sends;
    MPI_Sendrecv_replace(data, BYTES, MPI_BYTE, peer, 0, peer, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
}

static void broadcasting(int sends)
{
    MPI_Request request;
    MPI_Ibcast(data, BYTES, MPI_BYTE, sends ? 1 - peer : peer, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void putting(int sends)
{
    if (sends)
        MPI_Put(data, BYTES, MPI_BYTE, peer, 0, BYTES, MPI_BYTE, window);
    MPI_Win_fence(0, window);
}

static void work(void)
{
    PROF_START("work");
    for (double end = PMPI_Wtime() + WORK_SECONDS; PMPI_Wtime() < end;)
        continue;
    PROF_STOP("work");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*pass)(int sends);
    } styles[] = {
        {"blocking", blocking},     {"synchronous", synchronous},   {"persistent", persistent},
        {"testing", testing},       {"probing", probing},           {"matching", matching},
        {"exchanging", exchanging}, {"broadcasting", broadcasting}, {"putting", putting},
    };
    int rank;
    void *exposed;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    peer = 1 - rank;
    MPI_Win_allocate(BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
    MPI_Win_fence(0, window);
    for (size_t i = 0; i < sizeof styles / sizeof *styles; i++) {
        if (argc > 1 && strcmp(argv[1], styles[i].name) != 0)
            continue;
        for (int turn = 0; turn < 2 * ROUNDS; turn++) {
            if (turn % 2 == rank)
                work();
            styles[i].pass(turn % 2 == rank);
        }
    }
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
