/* What the machine must know of Thumb instructions, beyond having Unicorn run them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { THUMB_SP = 13, THUMB_LR = 14, THUMB_PC = 15, THUMB_S0 = 16 };

typedef enum {
    THUMB_PLAIN = 1,
    THUMB_IT,
    THUMB_YIELD,
    THUMB_WFE,
    THUMB_WFI,
    THUMB_SEV,
    THUMB_HOST_CALL, /* See <pawl/harness/host_call.h>. */
    THUMB_SVC,
    THUMB_BKPT,
    THUMB_CPS,
    THUMB_MSR,
    THUMB_CLREX,
    THUMB_LDREX,
    THUMB_STREX,
    THUMB_ORDERED, /* LDA and STL */
    THUMB_SINGLE,  /* These three are never decoded, but given where they must be checked. */
    THUMB_LACKING,
    THUMB_RESERVE,
    THUMB_DIVIDE,
    THUMB_FLOAT,
    THUMB_MULTIPLE, /* It moves whole words, one by one: LDRD, STM, VLDR and their like. */
    THUMB_PUSH,
    THUMB_POP,
    THUMB_RELEASE, /* It moves the stack pointer up, and loads nothing. */
} thumb_kind;

static inline unsigned thumb_size(const uint16_t *code)
{
    return code[0] >= 0xE800 ? 4 : 2;
}

thumb_kind thumb_decode(const uint16_t *code);

static inline bool thumb_uses_fpu(const uint16_t *code)
{
    return (code[0] & 0xEC00) == 0xEC00 && (code[0] & 0x0300) != 0x0300 &&
           (code[1] & 0x0E00) == 0x0A00;
}

/* ITSTATE for the next instruction of an IT block, or 0 behind its last. The IT instruction's low
   byte is the first state. */
static inline uint8_t thumb_advance_it(uint8_t state)
{
    return state & 7 ? (uint8_t)((state & 0xE0) | (state << 1 & 0x1F)) : 0;
}

/* The features of <elf/cores.h> that a core must have to run it. */
unsigned thumb_needs(const uint16_t *code);

/* Whether it moves the stack pointer down, and is no THUMB_PUSH. */
bool thumb_reserves_stack(const uint16_t *code);

/* For the instruction at that address: where the word lies that it loads from beside it; or 0. */
uint32_t thumb_literal_address(const uint16_t *code, uint32_t address);

/* Where the short conditional branch at that address leads; 0 for any other instruction. */
uint32_t thumb_branch_target(const uint16_t *code, uint32_t address);

/* Whether the two halfwords end in BL or BLX. */
bool thumb_ends_in_call(const uint16_t *code);

/* Whether it may leave its function for the caller's, branch far, or reset the chip. */
bool thumb_may_leave(const uint16_t *code);

/* If the instruction there neither tests nor calls nor unmasks, moves the address to the next. */
bool thumb_follow_inert(const uint16_t *code, uint32_t *address);

/* ---- THUMB_SINGLE: a load or store of one register ---- */

typedef struct {
    uint8_t size; /* 0 for any other instruction. */
    uint8_t base;
    uint8_t index; /* Or THUMB_PC, for none. */
    uint8_t shift;
    int32_t offset;
} thumb_address;

thumb_address thumb_decode_address(const uint16_t *code);

/* ---- THUMB_STREX: the registers that it stores, and that say whether it has ---- */

static inline unsigned thumb_exclusive_source(const uint16_t *code)
{
    return code[1] >> 12;
}

static inline unsigned thumb_exclusive_status(const uint16_t *code)
{
    const bool is_word = !(code[0] & 0x80);
    return (is_word ? code[1] >> 8 : code[1]) & 0xF;
}

/* ---- THUMB_MULTIPLE ---- */

static inline unsigned thumb_base(const uint16_t *code)
{
    return thumb_size(code) == 2 ? code[0] >> 8 & 7 : code[0] & 0xF;
}

typedef struct {
    bool is_load;
    unsigned count;
    uint8_t registers[32]; /* In the order of their addresses. */
} thumb_transfer;

thumb_transfer thumb_decode_transfer(const uint16_t *code);

/* ---- What steers the code ---- */

typedef struct {
    uint16_t sources; /* A bit for each register from which it makes flags, or that CBZ tests. */
    bool sets_flags;  /* All that it leaves of the old ones is in `reads_carry`. */
    bool reads_carry;
    bool is_opaque;   /* Its flags come from the FPU. */
    bool tests_flags; /* It is a conditional branch, or IT. */
} thumb_steering;

thumb_steering thumb_decode_steering(const uint16_t *code, bool is_in_it);
