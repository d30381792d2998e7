#include "lib/output/control.h"

#include "lib/core/process.h"
#include "lib/core/selection.h"
#include "lib/format/groups.h"
#include "lib/format/monitor.h"
#include "lib/output/run.h"
#include "lib/trace/switches.h"

static void switch_groups(const char *list)
{
    for (struct item item; next_item(&list, ",", &item);) {
        char group[COMMAND_SIZE];
        bool off = *item.start == '-';
        *(char *)mempcpy(group, item.start + off, item.length - off) = '\0';
        selection_switch(group, !off);
    }
}

/* What follows the word and a blank, or NULL. */
static const char *argument_of(const char *command, const char *word)
{
    size_t length = strlen(word);
    return strncmp(command, word, length) == 0 && command[length] == ' ' &&
                   strlen(command) < COMMAND_SIZE
               ? command + length + 1
               : NULL;
}

bool control_obey(const char *command)
{
    bool pauses = strcmp(command, COMMAND_PAUSE) == 0,
         traces = strcmp(command, COMMAND_TRACE_ON) == 0;
    const char *mark = argument_of(command, COMMAND_MARK),
               *groups = argument_of(command, COMMAND_GROUPS);
    if (pauses || strcmp(command, COMMAND_RESUME) == 0)
        process_set_paused(pauses);
    else if (traces || strcmp(command, COMMAND_TRACE_OFF) == 0)
        return trace_switch(traces);
    else if (mark)
        return trace_mark_from_outside(mark);
    else if (groups)
        switch_groups(groups);
    else
        return strcmp(command, COMMAND_DUMP) == 0 && run_checkpoint(CHECKPOINT_FORCED);
    return true;
}

void control_answer_mailbox(void)
{
    struct mailbox *mailbox = &database()->mailbox;
    uint32_t asked = mailbox->asked;
    if (asked == mailbox->answered)
        return;
    char command[COMMAND_SIZE];
    copy_shared_text(command, mailbox->command, sizeof command);
    mailbox->succeeded = control_obey(command);
    mailbox->answered = asked;
}
