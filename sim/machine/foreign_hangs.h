/* As hangs.h, for a foreign image. Its tick goes on whatever hangs, so schedules are compared: a
   task ends in one and waits for good in another, a thread stops in an empty loop only in some, or
   the firmware exits only in some. */
#pragma once

#include <stdbool.h>

#define FOREIGN_HANGS_WORDS                                                                        \
    "the firmware never exits, though every firing has come; in another schedule it does"

void foreign_hangs_start(void);
void foreign_hangs_note_exit(void);

/* At the close of a schedule. If it returns true, have machine_run call the second. */
bool foreign_hangs_judge(void);
bool foreign_hangs_fail(void);
