/* The executor's side of sleeping. */
#pragma once

#include <pawl/executor.h>

/* Wakes the executor's tasks that are due, and sets the alarm for the next. Entered and left
   masked, but it masks only for one wake at a time. */
void pawl_timers_expire(pawl_executor *executor);
