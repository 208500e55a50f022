/* The core reports a cycle of mutexes as it closes. One that passes through a read-write lock or a
   thread's join would go unseen for as long as anything else in the firmware still wakes. */
#pragma once

/* Fails the firmware if there is such a cycle. Call it while the firmware waits. */
void pawl_deadlocks_check(void);
