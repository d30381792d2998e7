#include "lib/output/control.h"

#include "lib/core/selection.h"
#include "lib/core/threads.h"
#include "lib/format/groups.h"
#include "lib/format/monitor.h"
#include "lib/output/run.h"

static void switch_groups(const char *list)
{
    for (struct item item; next_item(&list, ",", &item);) {
        char group[COMMAND_SIZE];
        bool off = *item.start == '-';
        *(char *)mempcpy(group, item.start + off, item.length - off) = '\0';
        selection_switch(group, !off);
    }
}

bool control_obey(const char *command)
{
    bool pauses = strcmp(command, COMMAND_PAUSE) == 0;
    if (pauses || strcmp(command, COMMAND_RESUME) == 0)
        threads_set_detour(DETOUR_PAUSED, pauses);
    else if (strncmp(command, COMMAND_GROUPS " ", sizeof COMMAND_GROUPS) == 0 &&
             strlen(command) < COMMAND_SIZE)
        switch_groups(command + sizeof COMMAND_GROUPS);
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
