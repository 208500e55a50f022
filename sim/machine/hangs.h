/* What never happens, in firmware that keeps running. A heartbeat keeps the chip awake, so a hang
   shows only beside the schedules in which there is none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Of a trial. The shorter length is enough for what has failed in another schedule. */
enum { WAITS_TO_CONFIRM = 512 };

void hangs_start(void);

/* A task or thread has come to its end, and main has. */
void hangs_note_return(uint32_t task);
void hangs_note_exit(void);

/* At the end of a schedule whose firmware has not ended. It fails the firmware, and returns true,
   if locks form a cycle, if a task waits for good that ends in another schedule, or if something
   that is to happen eventually never does. It also tells the job where tasks come to rest. */
bool hangs_judge(void);

typedef struct {
    uint32_t (*find)(void);   /* What hangs; or 0. */
    bool (*is_settled)(void); /* Optional, in place of a look at that now and then. */
    uint64_t waits;           /* That show it; 0 for as many as --patience says. */
} hangs_question;

/* Runs ahead. Returns what still hangs then; or 0. */
uint32_t hangs_confirm(const hangs_question *question);

/* The firmware fails for what that has returned, which is then quicker to confirm. */
void hangs_note_failure(uint32_t found);

#define HANGS_WORDS                                                                                \
    "`%s` waits here for good, though every firing has come; in another schedule it ends"
