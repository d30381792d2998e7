/* For two ranks. */
#include <sys/mman.h>

#include "test/mpi/expect.h"

#define PEER (1 - rank)

static void send_doubles(int count, int tag)
{
    MPI_Send(out, count, MPI_DOUBLE, PEER, tag, WORLD);
    expect("Send", 8LL * count, 0);
    expect_message(PEER, tag, 8LL * count);
}

static void blocking(void)
{
    static char space[1024];
    MPI_Status status;
    if (rank == 0) {
        send_doubles(10, 1);
        send_doubles(0, 1);
        MPI_Ssend(out, 3, MPI_INT, 1, 2, WORLD);
        MPI_Buffer_attach(space, sizeof space);
        MPI_Bsend(out, 5, MPI_SHORT, 1, 3, WORLD);
        expect("Ssend", 12, 0);
        expect("Bsend", 10, 0);
        expect_message(1, 2, 12);
        expect_message(1, 3, 10);
    } else {
        MPI_Recv(in, 1000, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
        CHECK(status.MPI_SOURCE == 0 && status.MPI_TAG == 1);
        MPI_Recv(in, 1000, MPI_DOUBLE, 0, 1, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(in, 1000, MPI_INT, 0, 2, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(in, 1000, MPI_SHORT, 0, 3, WORLD, MPI_STATUS_IGNORE);
        expect("Recv", 0, 80 + 12 + 10);
    }
    MPI_Sendrecv(out, 1 + rank, MPI_INT, PEER, 4, in, 99, MPI_INT, PEER, 4, WORLD, &status);
    expect("Sendrecv", 4 + 4LL * rank, 4 + 4LL * PEER);
    expect_message(PEER, 4, 4 + 4LL * rank);
    MPI_Sendrecv_replace(in, 7, MPI_CHAR, PEER, 5, PEER, 5, WORLD, MPI_STATUS_IGNORE);
    expect("Sendrecv_replace", 7, 7);
    expect_message(PEER, 5, 7);
}

static void nothing_moves(void)
{
    MPI_Request requests[3];
    MPI_Status status;
    int cancelled;
    MPI_Send(out, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(out, 1, MPI_INT, MPI_PROC_NULL, 0, in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD,
                 &status);
    MPI_Irecv(in, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Irecv(in, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Isend(out, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Irecv(in, 10, MPI_INT, PEER, 77, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], &status);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);
}

static int class_of(int error)
{
    MPI_Error_class(error, &error);
    return error;
}

static void errors(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK(class_of(MPI_Send(out, 1, MPI_INT, 99, 0, WORLD)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Send(out, 1, MPI_DATATYPE_NULL, PEER, 0, WORLD)) == MPI_ERR_TYPE);
    CHECK(class_of(MPI_Send(out, -1, MPI_INT, PEER, 0, WORLD)) == MPI_ERR_COUNT);
    CHECK(class_of(MPI_Recv(in, 1, MPI_INT, 99, 0, WORLD, MPI_STATUS_IGNORE)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Bcast(out, 1, MPI_INT, 99, WORLD)) == MPI_ERR_ROOT);
    CHECK(MPI_Isend(out, 1, MPI_INT, 99, 0, WORLD, NULL) != MPI_SUCCESS);
    if (rank == 0) {
        send_doubles(2, 1);
        send_doubles(9, 2);
        return;
    }
    /* The second is cut short, which makes it an error. The first still counts. */
    MPI_Request requests[2];
    MPI_Probe(0, 2, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 5, MPI_DOUBLE, 0, 1, WORLD, &requests[0]);
    MPI_Irecv(in + 5, 5, MPI_DOUBLE, 0, 2, WORLD, &requests[1]);
    CHECK(MPI_Waitall(1, NULL, MPI_STATUSES_IGNORE) != MPI_SUCCESS);
    CHECK(class_of(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)) == MPI_ERR_IN_STATUS);
    expect("Irecv", 0, 16);
}

/* A handle that is freed comes back as a type of another size. */
static void derived_types(void)
{
    for (int blocks = 2; blocks <= 4; blocks++) {
        MPI_Datatype type;
        MPI_Request request;
        MPI_Type_vector(blocks, 3, 10, MPI_DOUBLE, &type);
        MPI_Type_commit(&type);
        if (rank == 0)
            MPI_Isend(out, 2, type, 1, 0, WORLD, &request);
        else
            MPI_Irecv(in, 5, type, 0, 0, WORLD, &request);
        MPI_Type_free(&type);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        expect(rank ? "Irecv" : "Isend", rank ? 0 : 48 * blocks, rank ? 48 * blocks : 0);
        if (rank == 0)
            expect_message(1, 0, 48LL * blocks);
    }
}

/* Both buffers are one small piece of memory, mapped again and again. */
static void over_2_gib(void)
{
    const size_t piece = (size_t)16 << 20, pieces = 130, total = piece * pieces;
    char *buffer = mmap(NULL, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    FILE *backing = tmpfile();
    CHECK(buffer != MAP_FAILED && backing && ftruncate(fileno(backing), (off_t)piece) == 0);
    for (size_t at = 0; at < total; at += piece)
        CHECK(mmap(buffer + at, piece, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                   fileno(backing), 0) != MAP_FAILED);
    if (rank == 0) {
        MPI_Send(buffer, (int)(total / 8), MPI_DOUBLE, 1, 0, WORLD);
        expect("Send", (long long)total, 0);
        expect_message(1, 0, (long long)total);
    } else {
        MPI_Recv(buffer, (int)(total / 8), MPI_DOUBLE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        expect("Recv", 0, (long long)total);
    }
}

#define REQUESTS 40

static void complete_by(int form, int count, MPI_Request *requests, MPI_Status *statuses)
{
    MPI_Status *status = statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : statuses;
    int indices[REQUESTS], done = 0, flag = 0, which = 0;
    for (int left = count; left > 0; left -= done) {
        if (form == 0)
            done = MPI_Wait(&requests[left - 1], status) == MPI_SUCCESS;
        else if (form == 1)
            MPI_Test(&requests[left - 1], &done, status);
        else if (form == 2)
            done = count + MPI_Waitall(count, requests, statuses);
        else if (form == 3)
            done = MPI_Testall(count, requests, &flag, statuses) + (flag ? count : 0);
        else if (form == 4)
            done = MPI_Waitany(count, requests, &which, status) == MPI_SUCCESS;
        else if (form == 5)
            MPI_Testany(count, requests, &which, &done, status);
        else if (form == 6)
            MPI_Waitsome(count, requests, &done, indices, statuses);
        else
            MPI_Testsome(count, requests, &done, indices, statuses);
    }
}

static void every_completion(void)
{
    MPI_Request requests[REQUESTS];
    MPI_Status statuses[REQUESTS];
    for (int variant = 0; variant < 64; variant++) {
        int count = variant & 8 ? REQUESTS : 3, persistent = variant & 32;
        for (int i = count - 1; rank == 0 && i >= 0; i--)
            send_doubles(i + 1, i);
        if (rank == 0)
            continue;
        for (int i = 0; i < count; i++) {
            (persistent ? MPI_Recv_init : MPI_Irecv)(&in[100L * i], 100, MPI_DOUBLE, 0, i, WORLD,
                                                     &requests[i]);
            expect(persistent ? "Startall" : "Irecv", 0, 8LL * (i + 1));
        }
        if (persistent)
            MPI_Startall(count, requests);
        complete_by(variant % 8, count, requests, variant & 16 ? statuses : MPI_STATUSES_IGNORE);
        for (int i = 0; persistent && i < count; i++)
            MPI_Request_free(&requests[i]);
    }
}

static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Recv_init(in, 100, MPI_INT, rank, 6, reversed, &requests[0]);
    MPI_Send_init(out, 6, MPI_INT, rank, 6, reversed, &requests[1]);
    for (int round = 0; round < 3; round++) {
        MPI_Start(&requests[0]);
        MPI_Start(&requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        expect("Start", 24, 24);
        expect_message(PEER, 6, 24);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Comm_free(&reversed);
}

static void probes_and_peeks(void)
{
    for (int tag = 1; rank == 0 && tag <= 5; tag++)
        send_doubles(tag, tag);
    if (rank == 0)
        return;
    MPI_Message message;
    MPI_Request request;
    int flag = 0;
    MPI_Probe(0, 5, WORLD, MPI_STATUS_IGNORE);
    MPI_Mprobe(0, 1, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 99, MPI_DOUBLE, &message, MPI_STATUS_IGNORE);
    expect("Mrecv", 0, 8);
    while (!flag)
        MPI_Improbe(0, 2, WORLD, &flag, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(in, 99, MPI_DOUBLE, &message, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("Imrecv", 0, 16);
    for (int tag = 3; tag <= 5; tag++) {
        MPI_Irecv(in, 99, MPI_DOUBLE, 0, tag, WORLD, &request);
        for (flag = tag == 5; !flag;)
            MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
        if (tag == 3)
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        else
            MPI_Request_free(&request);
        expect("Irecv", 0, 8LL * tag);
    }
}

static void many_tags(void)
{
    for (int tag = 0; tag < 20000; tag++) {
        MPI_Sendrecv(out, 1, MPI_INT, 0, tag, in, 1, MPI_INT, 0, tag, MPI_COMM_SELF,
                     MPI_STATUS_IGNORE);
    }
}

#ifdef WITH_LARGE_COUNT
static void large_count(void)
{
    MPI_Request request;
    if (rank == 0) {
        MPI_Send_c(out, 11, MPI_INT, 1, 1, WORLD);
        expect("Send_c", 44, 0);
        expect_message(1, 1, 44);
    } else {
        MPI_Irecv_c(in, 99, MPI_INT, 0, 1, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        expect("Irecv_c", 0, 44);
    }
}
#endif

#ifdef WITH_PARTITIONED
static void partitioned(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(out, 4, 5, MPI_DOUBLE, 1, 2, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in, 2, 10, MPI_DOUBLE, 0, 2, WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; round++) {
        MPI_Start(&request);
        if (rank == 0) {
            MPI_Pready_range(0, 3, request);
            expect_message(1, 2, 160);
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        expect("Start", rank ? 0 : 160, rank ? 160 : 0);
    }
    MPI_Request_free(&request);
}
#endif

#ifdef WITH_EXCHANGE
static void exchange(void)
{
    MPI_Request request;
    MPI_Isendrecv(out, 3, MPI_INT, PEER, 3, in, 3, MPI_INT, PEER, 3, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("Isendrecv", 12, 12);
    expect_message(PEER, 3, 12);
    MPI_Isendrecv_replace(in, 5, MPI_INT, PEER, 4, PEER, 4, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("Isendrecv_replace", 20, 20);
    expect_message(PEER, 4, 20);
}
#endif

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(blocking),
        CASE(nothing_moves),
        CASE(errors),
        CASE(derived_types),
        CASE(over_2_gib),
        CASE(every_completion),
        CASE(persistent),
        CASE(probes_and_peeks),
        CASE(many_tags),
#if defined(WITH_LARGE_COUNT)
        CASE(large_count),
#elif defined(WITH_PARTITIONED)
        CASE(partitioned),
#elif defined(WITH_EXCHANGE)
        CASE(exchange),
#endif
    };
    return argc < 2 || RUN_MPI_CASE(cases, argv);
}
