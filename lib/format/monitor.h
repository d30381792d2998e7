/* What pprof and a process's agent say to each other. docs/format.md gives the meaning. */
#ifndef FORMAT_MONITOR_H
#define FORMAT_MONITOR_H

#define MONITOR_ATTRIBUTE "monitor" /* "HOST PORT" */
#define PAUSED_ATTRIBUTE "paused"   /* present during a pause */
#define TOKEN_FILE "monitor.token"
#define TOKEN_LENGTH 32

#define COMMAND_SNAPSHOT "snapshot"
#define COMMAND_PAUSE "pause"
#define COMMAND_RESUME "resume"
#define COMMAND_DUMP "dump"
#define COMMAND_GROUPS "groups"
#define COMMAND_TRACE_ON "trace-on"
#define COMMAND_TRACE_OFF "trace-off"
#define COMMAND_MARK "mark"
#define LONGEST_OUTSIDE_MARK 128

#define ANSWER_DONE "ok"
#define ANSWER_REFUSED "refused"
#define ANSWER_FAILED "failed"

#endif
