/* What a test says of its chip from outside the firmware. `pawl` has checked all of it. */
#pragma once

#include "elf/layout.h"

typedef struct {
    uint32_t line, times;
} declared_firing;

typedef struct {
    gboolean is_foreign;
    GArray *memory;  /* Of layout_region. */
    GArray *firings; /* Of declared_firing. */
    char **failures; /* The names of functions; or null. */
    char *models;    /* An ELF file; or null. */
    char *core;
    int priority_bits, clock_hz; /* Or 0. */
} declarations;

extern declarations declared;

/* For the program's arguments. */
extern const GOptionEntry declared_options[];

void declared_start(void);

/* Once the board has started. */
void declared_apply(void);

/* A line fires from the moment that the firmware first enables it. Before that the firmware may
   clear what is pending, and so lose a firing that it counts on. */
void declared_follow_nvic(void);

/* The firmware starts again, and its firings are owed anew. */
void declared_reset(void);

/* After CPU_FAULT: if that was an access to where there is nothing, tells how to declare memory. */
void declared_remark_on_fault(void);
