/* Whether a loop that changes its variables will ever end by itself. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t anchor; /* An instruction that runs once in each turn; 0 if no loop is seen. */
    bool is_endless; /* If not, it may yet be. */
    bool stays;      /* It is not seen to be endless, but nor to lead to any other code. */
} endless_verdict;

/* The machine has run so many steps without a rest. It is left as it was. To learn whether the loop
   `stays` it runs on for `steps_ahead`, unless that is 0. */
endless_verdict endless_examine(uint64_t stretch, uint64_t steps_ahead);
