/* The records of a thread's trace stream. docs/format-trace.md gives their meaning. */
#ifndef FORMAT_TRACE_RECORDS_H
#define FORMAT_TRACE_RECORDS_H

/* Writers begin a new frame after about this many bytes. */
#define TRACE_FRAME_SIZE 16384
#define TRACE_LONGEST_TEXT 1024

/* Beside those of enum section_kind. */
#define SECTION_UNTRACED_NODES 24

/* Keys among a profile's attributes. */
#define TRACE_CLOCK "trace.clock"
#define TRACE_SYNC "trace.sync"
#define TRACE_OFF_SINCE "trace.off_since"
#define TRACE_LIMITED "trace.limited"

/* A record starts with its ticks since the one before, shifted left past its type. */
#define RECORD_TYPE_BITS 2

enum record_type {
    RECORD_LEAVE,
    RECORD_ENTER,
    RECORD_REENTER,
    RECORD_OTHER,
};

enum trace_op {
    OP_FRAME,
    OP_POSITION,
    OP_CALL,
    OP_TEXT,
    OP_SEND,
    OP_POST,
    OP_RECEIVE,
    OP_COMPLETE,
    OP_COLLECTIVE,
    OP_FILE,
    OP_ONE_SIDED,
    OP_VALUE,
    OP_COUNTERS,
    OP_COUNT,
    OP_THREAD,
    OP_FLUSH,
    OP_MARK,
    OP_FIRST_SIZED = 64,
};

enum receive_flag {
    RECEIVE_WAS_POSTED = 1,
    RECEIVE_UNCERTAIN = 2,
};
#define RECEIVE_FLAG_BITS 2

enum collective_shape {
    SHAPE_BARRIER,
    SHAPE_ONE_TO_ALL,
    SHAPE_ALL_TO_ONE,
    SHAPE_ALL_TO_ALL,
    SHAPE_SCAN,
    SHAPE_NEIGHBOURS,
    SHAPE_NEW_COMMUNICATOR,
};

enum file_action {
    FILE_OTHER,
    FILE_READ,
    FILE_WRITE,
};

enum thread_action {
    THREAD_FORKS,
    THREAD_BEGINS,
    THREAD_ENDS,
    THREAD_JOINS,
    THREAD_WAITED,
};

#endif
