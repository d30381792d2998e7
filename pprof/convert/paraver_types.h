/* The numbers that Extrae gives to states and event types, and those that our exports add. */
#ifndef PPROF_CONVERT_PARAVER_TYPES_H
#define PPROF_CONVERT_PARAVER_TYPES_H

enum paraver_state {
    STATE_IDLE,
    STATE_RUNNING,
    STATE_NOT_CREATED,
    STATE_RECEIVING,
    STATE_SENDING,
    STATE_SYNCHRONISING,
    STATE_PROBING,
    STATE_SCHEDULING,
    STATE_WAITING,
    STATE_BLOCKED,
    STATE_STARTING_SEND,
    STATE_STARTING_RECEIVE,
    STATE_IO,
    STATE_COLLECTIVE,
    STATE_UNTRACED,
    STATE_OTHER,
    STATE_SEND_RECEIVE,
    STATE_MEMORY_TRANSFER,
    STATE_COUNT,
};

extern const char *const paraver_state_names[STATE_COUNT];

enum paraver_type {
    TYPE_APPLICATION = 40000001,
    TYPE_FLUSH = 40000003,
    TYPE_FIRST_COUNTER = 42000000,
    TYPE_FIRST_EXPORTED_COUNTER = 44900000,
    TYPE_MPI_POINT_TO_POINT = 50000001,
    TYPE_MPI_COLLECTIVE,
    TYPE_MPI_OTHER,
    TYPE_MPI_ONE_SIDED,
    TYPE_MPI_FILE,
    TYPE_FILE_BYTES = 50000110,
    TYPE_ONE_SIDED_BYTES = 50001000,
    TYPE_ONE_SIDED_TARGET,
    TYPE_COLLECTIVE_SENT = 50100001,
    TYPE_COLLECTIVE_RECEIVED,
    TYPE_COLLECTIVE_IS_ROOT,
    TYPE_COLLECTIVE_COMMUNICATOR,
    TYPE_USER_FUNCTION = 60000019,

    /* Ours. An event's kind comes first, and each value is 1 more than its field, so that 0, which
     * Paraver takes for the end of something, stands for none. */
    TYPE_FIRST_FIELD = 98710000,
    TYPE_TEXT = 98710050,
    TYPE_GROUP = 98710051, /* has no events: its labels are the groups of the user functions */
    TYPE_FIRST_VALUE = 98720000,
};

#endif
