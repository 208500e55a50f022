/* Whether a loop that changes its variables will ever end by itself. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t anchor; /* An instruction that runs once in each turn; 0 if no loop is seen. */
    bool is_endless; /* If not, it may yet be. */
} endless_verdict;

/* The machine has run so many steps without a rest. It is left as it was. */
endless_verdict endless_examine(uint64_t stretch);
