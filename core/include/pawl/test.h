/* Lets a test say what the outside world may do. `pawl run` picks the moments and the choices
   from its seed. */
#pragma once

/* From now on the outside world pends `line`, `times` times in all, each at any moment. A firing
   waits until the one before it has been taken, so none merge. */
void pawl_test_irq(unsigned line, unsigned times);

/* Likewise a step of modelled hardware. It may land at any moment, masked or not; it is never
   preempted, and may pend a line. Only the simulator can do this. */
void pawl_test_event(void (*event)(void), unsigned times);

/* Any of 0 to n - 1. */
unsigned pawl_test_choose(unsigned n);

/* The pawl_idle_depth with which the firmware last went to sleep. */
unsigned pawl_test_sleep_depth(void);
