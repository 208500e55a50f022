/* The firmware's loads and stores. All but those of code come through Unicorn's callbacks for
   devices, even RAM's: those can also refuse a store, and are no slower than its hooks. */
#pragma once

#include "machine/memory.h"

/* An access to RAM, once it is made. */
typedef struct {
    uint32_t address;
    uint32_t offset; /* In `state_ram`. */
    uint32_t value;
    uint8_t size;
    bool is_write;
} access_record;

typedef enum {
    ACCESS_UNWATCHED,    /* None is a point. */
    ACCESS_ALL_POINTS,   /* Each is one, and nothing is learnt. */
    ACCESS_JUDGED,       /* Those that conflicts.h finds contested are. */
    ACCESS_JUDGED_POINTS /* Each is one, and conflicts.h learns all the same. */
} access_watch;

/* Returns the one before. */
access_watch access_set_watch(access_watch watch);

/* If it is set, it hears each access that is watched, but for pushes and pops. */
extern void (*access_observer)(const access_record *made);

/* Tells it of one that has been made in another way. */
void access_tell(const access_record *made);

/* At CPU_MODEL_ACCESS. */
extern access_record access_for_model;

/* ---- Within the CPU ---- */

typedef enum {
    ACCESS_SINGLE,
    ACCESS_WORDS,     /* Each word is a step. */
    ACCESS_OWN_STACK, /* Nothing else should have a use for these words. */
    ACCESS_VOID,      /* It stores nothing. */
} access_kind;

/* Of the instruction in hand. */
typedef struct {
    uint8_t kind;
    uint8_t count;
} access_progress;

extern access_progress access_instruction;

/* Whether it is a point. */
bool access_judge(const access_record *wanted);

/* While the MPU is on. If it objects, that is a fault. */
bool access_is_permitted(uint32_t address, bool is_write);

/* Makes it as one to RAM is made, unless a test models its address. */
uint32_t access_plain(access_record wanted);

void access_map_code(memory_range range, uint8_t *bytes);
void access_map_ram(memory_range range, uint32_t offset);
void access_add_ram_function(memory_range ram, memory_range function);
