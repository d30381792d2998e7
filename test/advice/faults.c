/* A job with the one fault that its argument names, or none. */
#include <fcntl.h>
#include <mpi.h>
#include <prof.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STEPS 10

static int rank;
static double value;

static void work(const char *timer, int milliseconds)
{
    PROF_START(timer);
    usleep(1000 * milliseconds);
    PROF_STOP(timer);
}

static void sum(void)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* sum */
}

static void healthy(void)
{
    for (int step = 0; step < STEPS; step++) {
        work("solve", 30);
        sum();
    }
}

static void imbalance(void)
{
    for (int step = 0; step < STEPS; step++) {
        work("mesh", 5);
        work("solve", rank ? 40 : 10);
        sum();
    }
}

static void moving(void)
{
    for (int step = 0; step < STEPS; step++) {
        work("mesh", 5);
        work("solve", step % 2 == rank ? 40 : 1);
        sum();
    }
}

static void serial(void)
{
    if (rank == 0)
        work("read input", 300);
    MPI_Bcast(&value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD); /* broadcast */
    work("solve", 100);
}

static void late(void)
{
    for (int step = 0; step < STEPS; step++) {
        if (rank == 1)
            MPI_Recv(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* late */
        work("solve", 20);
        if (rank == 0)
            MPI_Send(&value, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        sum();
    }
}

static void send_many(int count)
{
    for (int i = 0; i < count; i++) {
        if (rank == 0)
            MPI_Send(&value, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD); /* flood */
        else
            MPI_Recv(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void flood(void)
{
    send_many(300000);
}

static void backlog(void)
{
    if (rank == 1)
        MPI_Recv(&value, 1, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* backlog */
    send_many(50000);
    if (rank == 0)
        MPI_Send(&value, 1, MPI_DOUBLE, 1, 1, MPI_COMM_WORLD);
}

static void barriers(void)
{
    for (int step = 0; step < STEPS; step++) {
        work("solve", step % 2 == rank ? 40 : 1);
        MPI_Barrier(MPI_COMM_WORLD); /* barrier */
    }
}

static void files(void)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, rank ? "one.dat" : "zero.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY,
                  MPI_INFO_NULL, &file);
    for (double end = MPI_Wtime() + 0.3; MPI_Wtime() < end;)
        for (int i = 0; i < 100; i++)
            MPI_File_write_at(file, i, &value, 1, MPI_CHAR, MPI_STATUS_IGNORE); /* write */
    MPI_File_close(&file);
}

static void log_bytes(void)
{
    int file = open("log.txt", O_CREAT | O_WRONLY, 0600);
    for (double end = MPI_Wtime() + 0.3; rank == 0 && MPI_Wtime() < end;)
        for (int i = 0; i < 100; i++)
            if (write(file, ".", 1) != 1)
                abort();
    close(file);
    sum();
}

static void leak(void)
{
    static void *volatile lost;
    for (int step = 0; step < STEPS; step++)
        lost = malloc(1 << 20); /* leak */
    (void)lost;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } faults[] = {{"healthy", healthy}, {"imbalance", imbalance},
                  {"moving", moving},   {"serial", serial},
                  {"late", late},       {"flood", flood},
                  {"backlog", backlog}, {"barriers", barriers},
                  {"files", files},     {"log", log_bytes},
                  {"leak", leak}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (strcmp(argv[1], faults[i].name) == 0)
            faults[i].run();
    MPI_Finalize();
    return 0;
}
