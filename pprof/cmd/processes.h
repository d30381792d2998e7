/* The command's place among the processes of an mpiexec. */
#ifndef PPROF_CMD_PROCESSES_H
#define PPROF_CMD_PROCESSES_H

#include "pprof/cmd/command.h"
#include "pprof/parallel/team.h"

/* For the parsed command, valid or not. */
enum team_role command_join_team(struct command *command, int argc, char **argv,
                                 struct messages *messages);

/* Does parts of the lead's passes until it has finished. */
void command_serve(const struct command *command, struct renderer *renderer);

/* The same for one command. Returns the lead's orders for another, or else nothing. */
struct buffer command_follow(const struct command *command, struct renderer *renderer);

/* Under --verbose, says who did how much. */
void command_describe_team(const struct command *command, struct messages *messages);

#endif
