/* What a replay writes down for `pawl` to tell. All of it does nothing until the story begins. */
#pragma once

#include "access.h"

void pawl_story_begin(void);

void pawl_story_access(pawl_access piece, bool is_write);
void pawl_story_firing(pawl_firing firing, bool is_waiting);
void pawl_story_stall(uint64_t delay_us, bool rings);
void pawl_story_delay(uint64_t delay_us);
void pawl_story_rotation(void);
void pawl_story_switch(const pawl_thread *former, const pawl_thread *next, bool is_preempted);
void pawl_story_choice(unsigned count, unsigned value);

/* Around each handler. The second takes what the first returns. */
uintptr_t pawl_story_enter(void (*handler)(void));
void pawl_story_leave(uintptr_t preempted_actor);
