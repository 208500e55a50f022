/* Writes what happens in a replay into its job. Until it begins, all of these do nothing. */
#pragma once

#include "access.h"
#include "search/job.h"

#include <pawl/harness/harness.h>

void story_begin(const move *moves, uint64_t count, uint64_t last_step);

void story_access(const access_record *made);

/* Each comes before the move that it tells. */
void story_firing(pawl_firing firing, bool is_waiting);
void story_stall(uint64_t delay_us, bool is_hardwares);
void story_delay(uint64_t delay_us);
void story_lag(uint64_t delay_us);
void story_loosen(uint64_t due_us);
void story_proceed(bool is_loose, bool is_waiting);
void story_range_runs_out(void);
void story_restart(pawl_reset_cause cause);
void story_fault(unsigned part, pawl_bus_fault fault);
void story_phase(unsigned part, int64_t later_us);
void story_drift(void);
void story_pace(uint64_t delay_us, uint32_t megahertz);
void story_work(uint64_t duration_us);
void story_wrap(bool is_behind);
void story_rotation(void);
void story_choice(uint32_t count, uint32_t value);

/* Of a PAWL_EVENT_FLASH. */
void story_flash(uint64_t summary, uint32_t place);

/* A wait of that task, or of that branch of one, is cut short. */
void story_cut(uint32_t task, pawl_wait_ending how);

/* Before a handler or modelled hardware starts in that function, and once it has returned. */
void story_enter(uint32_t function, bool is_handler);
void story_leave(void);

void story_switch(uint32_t former, uint32_t next, bool is_preempted);
