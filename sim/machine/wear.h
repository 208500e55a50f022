/* When flash is worn in a search, and what the search learns of its use. */
#pragma once

#include "search/job.h"

void wear_start(void);
void wear_begin(const job_conditions *conditions);

/* One has just come. */
void wear_note_stimulus(void);

/* The scenario only goes on for a slow erase, so the firmware may fail for want of stimuli. */
bool wear_is_overtime(void);
