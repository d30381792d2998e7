/* Writes FOLDER/traces.otf2 in Score-P's manner: three ranks, whose locations are not in the order
 * of their ranks, with local numbers for regions and a clock of 2 MHz. Times are in milliseconds.
 * Rank 2 ends with CALLS calls of "work", and its clock is AHEAD by so many milliseconds. */
#include <otf2/otf2.h>
#include <stdlib.h>

#define AT(ms) (1000000 + UINT64_C(2000) * (ms))
#define EVENT(thread, record, ms, ...)                                                             \
    OTF2_EvtWriter_##record(writers[thread], NULL, AT((ms) + ((thread) == 2 ? ahead : 0)),         \
                            __VA_ARGS__)
#define CALL(thread, region, from, to, ...)                                                        \
    EVENT(thread, Enter, from, REGIONS - (region));                                                \
    __VA_ARGS__;                                                                                   \
    EVENT(thread, Leave, to, REGIONS - (region))
#define DEFINE(record, ...) OTF2_GlobalDefWriter_Write##record(definitions, __VA_ARGS__)

enum {
    WORK,
    SEND,
    IRECV,
    WAIT,
    IBCAST,
    BARRIER,
    WRITE,
    PUT,
    REGIONS
};
enum {
    WORLD,
    REVERSED,
    SELF,
    BRIDGE
};
enum {
    HELPER = 3,
    THREADS
};

static const uint64_t locations[THREADS] = {20, 10, 30, 1ULL << 32 | 10};
static OTF2_EvtWriter *writers[THREADS];
static OTF2_GlobalDefWriter *definitions;
static long ahead;

static OTF2_StringRef text(const char *words)
{
    static OTF2_StringRef count;
    DEFINE(String, count, words);
    return count++;
}

static void read_counter(int ms, uint64_t value)
{
    EVENT(0, Metric, ms, 0, 1, &(OTF2_Type){OTF2_TYPE_UINT64},
          &(OTF2_MetricValue){.unsigned_int = value});
}

static void write_messages(void)
{
    /* Two receives of one channel complete in the other order, the older on another thread. */
    CALL(1, IRECV, 1, 2, EVENT(1, MpiIrecvRequest, 1, 0));
    CALL(1, IRECV, 2, 3, EVENT(1, MpiIrecvRequest, 2, 1));
    CALL(1, IRECV, 3, 4, EVENT(1, MpiIrecvRequest, 3, 2));
    CALL(0, SEND, 10, 11, EVENT(0, MpiSend, 10, 1, REVERSED, 4, 100));
    CALL(0, SEND, 12, 13, EVENT(0, MpiSend, 12, 1, REVERSED, 4, 200));
    CALL(1, WAIT, 14, 15, EVENT(1, MpiIrecv, 15, 2, REVERSED, 4, 200, 1));
    CALL(HELPER, WAIT, 16, 17, EVENT(HELPER, MpiIrecv, 17, 2, REVERSED, 4, 100, 0));
    CALL(1, WAIT, 18, 19, EVENT(1, MpiRequestCancelled, 19, 2));
    /* A request's number is used again. */
    CALL(1, IRECV, 20, 21, EVENT(1, MpiIrecvRequest, 20, 0));
    CALL(2, SEND, 30, 31, EVENT(2, MpiSend, 30, 1, BRIDGE, 0, 300));
    CALL(1, WAIT, 22, 32, EVENT(1, MpiIrecv, 32, 0, BRIDGE, 0, 300, 0));
    CALL(2, SEND, 33, 34, EVENT(2, MpiSend, 33, 0, SELF, 0, 400));
    CALL(2, WAIT, 34, 35, EVENT(2, MpiRecv, 35, 0, SELF, 0, 400));
}

static void write_operations(long calls)
{
    for (int rank = 0; rank < 3; rank++) {
        CALL(rank, IBCAST, 40, 41, EVENT(rank, NonBlockingCollectiveRequest, 40, 9));
        CALL(rank, BARRIER, 42 + 3 * rank, 50,
             EVENT(rank, MpiCollectiveEnd, 50, OTF2_COLLECTIVE_OP_BARRIER, REVERSED,
                   OTF2_UNDEFINED_UINT32, 0, 0));
        CALL(rank, WAIT, 50, 51,
             EVENT(rank, NonBlockingCollectiveComplete, 51, OTF2_COLLECTIVE_OP_BCAST, REVERSED, 0,
                   0, 8, 9));
    }
    CALL(0, WRITE, 52, 54,
         EVENT(0, IoOperationBegin, 52, 0, OTF2_IO_OPERATION_MODE_WRITE, 0, 1000, 1),
         EVENT(0, IoOperationComplete, 54, 0, 900, 1));
    CALL(0, PUT, 54, 55, EVENT(0, RmaPut, 54, 0, 0, 48, 1));
    read_counter(60, 1000);
    CALL(0, WORK, 60, 70, EVENT(0, ParameterInt, 65, 0, -3), read_counter(70, 1750));
    for (long call = 0; call < calls; call++) {
        CALL(2, WORK, 60 + 2 * call, 61 + 2 * call, (void)0);
    }
}

static void define_group(OTF2_GroupRef self, OTF2_GroupType type, uint32_t count,
                         const uint64_t *members)
{
    DEFINE(Group, self, text(""), type, OTF2_PARADIGM_MPI, 0, count, members);
}

static void define_job(void)
{
    static const char *const names[REGIONS] = {"work",           "MPI_Send()", "MPI_IRECV",
                                               "mpi_wait_",      "MPI_Ibcast", "MPI_Barrier",
                                               "MPI_File_write", "MPI_Put"};
    DEFINE(ClockProperties, 2000000, AT(1), AT(100), OTF2_UNDEFINED_TIMESTAMP);
    DEFINE(SystemTreeNode, 0, text("somewhere"), text("node"), OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t i = 0; i < 3; i++)
        DEFINE(LocationGroup, i, text("process"), OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
               OTF2_UNDEFINED_LOCATION_GROUP);
    for (int i = THREADS - 1; i >= 0; i--)
        DEFINE(Location, locations[i], text("thread"), OTF2_LOCATION_TYPE_CPU_THREAD, 1,
               (uint32_t)locations[i] / 10 - 1);
    for (uint32_t i = 0; i < REGIONS; i++)
        DEFINE(Region, i, text(names[i]), 0, 0, OTF2_REGION_ROLE_FUNCTION,
               i == WORK ? OTF2_PARADIGM_COMPILER : OTF2_PARADIGM_MPI, 0, 0, 0, 0);
    define_group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, 3, locations);
    define_group(1, OTF2_GROUP_TYPE_COMM_GROUP, 3, (uint64_t[]){0, 1, 2});
    define_group(2, OTF2_GROUP_TYPE_COMM_GROUP, 3, (uint64_t[]){2, 1, 0});
    define_group(3, OTF2_GROUP_TYPE_COMM_SELF, 0, NULL);
    define_group(4, OTF2_GROUP_TYPE_COMM_GROUP, 2, (uint64_t[]){0, 1});
    define_group(5, OTF2_GROUP_TYPE_COMM_GROUP, 1, (uint64_t[]){2});
    DEFINE(Comm, WORLD, text("MPI_COMM_WORLD"), 1, OTF2_UNDEFINED_COMM, 0);
    DEFINE(Comm, REVERSED, text("reversed"), 2, WORLD, 0);
    DEFINE(Comm, SELF, text("MPI_COMM_SELF"), 3, OTF2_UNDEFINED_COMM, 0);
    DEFINE(InterComm, BRIDGE, text("bridge"), 4, 5, WORLD, 0);
    DEFINE(RmaWin, 0, text("window"), REVERSED, 0);
    DEFINE(MetricMember, 0, text("PAPI_TOT_CYC"), 0, OTF2_METRIC_TYPE_PAPI,
           OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, 0);
    DEFINE(MetricClass, 0, 1, &(OTF2_MetricMemberRef){0}, OTF2_METRIC_SYNCHRONOUS, 0);
    DEFINE(Parameter, 0, text("level"), OTF2_PARAMETER_TYPE_INT64);
    DEFINE(IoRegularFile, 0, text("out.dat"), 0);
    DEFINE(IoHandle, 0, text(""), 0, 0, 0, WORLD, OTF2_UNDEFINED_IO_HANDLE);
}

static OTF2_FlushType flush(void *state, OTF2_FileType type, OTF2_LocationRef location,
                            void *caller, bool is_final)
{
    (void)state, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    ahead = strtol(argv[3], NULL, 10);
    OTF2_Archive *archive = OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, 1 << 18,
                                              1 << 18, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &(OTF2_FlushCallbacks){flush, NULL}, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_SetCreator(archive, "Score-P, in imitation");
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    OTF2_IdMap *regions = OTF2_IdMap_Create(OTF2_ID_MAP_SPARSE, REGIONS);
    for (uint64_t i = 1; i <= REGIONS; i++)
        OTF2_IdMap_AddIdPair(regions, i, REGIONS - i);
    for (int i = 0; i < THREADS; i++) {
        writers[i] = OTF2_Archive_GetEvtWriter(archive, locations[i]);
        OTF2_DefWriter_WriteMappingTable(OTF2_Archive_GetDefWriter(archive, locations[i]),
                                         OTF2_MAPPING_REGION, regions);
    }
    OTF2_IdMap_Free(regions);
    write_messages();
    write_operations(strtol(argv[2], NULL, 10));
    definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    define_job();
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
