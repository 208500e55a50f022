/* The encodings are those of the Armv8-M Architecture Reference Manual, chapter C2. */
#include "thumb.h"

#include "elf/cores.h"

#include <pawl/harness/host_call.h>

static bool has(uint16_t halfword, uint16_t mask, uint16_t value)
{
    return (halfword & mask) == value;
}

static thumb_kind decode_hint(unsigned hint)
{
    enum { YIELD = 1, SEV = 4, DBG = 0xF0 };
    if (hint >= YIELD && hint <= SEV) {
        return (thumb_kind)(THUMB_YIELD + hint - YIELD);
    }
    return hint == DBG + PAWL_HOST_CALL_HINT ? THUMB_HOST_CALL : THUMB_PLAIN;
}

static thumb_kind decode_narrow(uint16_t code)
{
    const uint16_t mov_sp_r7 = 0x46BD;
    if (has(code, 0xFF80, 0xB000) || has(code, 0xFF87, 0x4485) || code == mov_sp_r7) {
        return THUMB_RELEASE;
    }
    switch (code >> 8) {
    case 0xB4 ... 0xB5:
        return THUMB_PUSH;
    case 0xB6:
        return has(code, 0xE0, 0x60) ? THUMB_CPS : THUMB_PLAIN;
    case 0xBC ... 0xBD:
        return THUMB_POP;
    case 0xBE:
        return THUMB_BKPT;
    case 0xBF:
        return code & 0xF ? THUMB_IT : decode_hint(code >> 4 & 0xF);
    case 0xC0 ... 0xCF:
        return THUMB_MULTIPLE;
    case 0xDF:
        return THUMB_SVC;
    default:
        return THUMB_PLAIN;
    }
}

enum { LOADS = 1 << 4, WRITES_BACK = 1 << 5, INDEXES = 1 << 8, IS_DUAL = 1 << 6, ADDS = 1 << 7 };

static thumb_kind decode_words(uint16_t first)
{
    if ((first & 0xF) == THUMB_SP && first & WRITES_BACK) {
        return first & LOADS ? THUMB_POP : THUMB_PUSH;
    }
    return THUMB_MULTIPLE;
}

static thumb_kind decode_exclusive(const uint16_t *code)
{
    const unsigned operation = code[1] >> 4 & 0xF;
    const bool is_plain_exclusive = !(code[0] & ADDS) && !has(code[1], 0xF000, 0xF000);
    if (is_plain_exclusive || (code[0] & ADDS && operation & 4)) {
        return code[0] & LOADS ? THUMB_LDREX : THUMB_STREX;
    }
    return code[0] & ADDS && operation & 8 ? THUMB_ORDERED : THUMB_PLAIN;
}

static bool releases_stack(const uint16_t *code)
{
    const bool adds_number =
        (has(code[0], 0xFBEF, 0xF10D) || has(code[0], 0xFBFF, 0xF20D)) && has(code[1], 0x8000, 0);
    return (adds_number || code[0] == 0xEB0D) && (code[1] >> 8 & 0xF) == THUMB_SP;
}

static thumb_kind decode_control(const uint16_t *code)
{
    if (has(code[0], 0xFFF0, 0xF380)) {
        return THUMB_MSR;
    }
    if (code[0] == 0xF3AF && has(code[1], 0xFF00, 0x8000)) {
        return decode_hint(code[1] & 0xFF);
    }
    return code[0] == 0xF3BF && code[1] == 0x8F2F ? THUMB_CLREX : THUMB_PLAIN;
}

thumb_kind thumb_decode(const uint16_t *code)
{
    if (thumb_size(code) == 2) {
        return decode_narrow(code[0]);
    }
    if (thumb_uses_fpu(code)) {
        const bool moves_words = has(code[0], 0xFE00, 0xEC00) && code[0] & (INDEXES | ADDS);
        return moves_words ? decode_words(code[0]) : THUMB_FLOAT;
    }
    if (has(code[0], 0xFE00, 0xE800)) {
        const bool moves_words = !(code[0] & IS_DUAL) || code[0] & (INDEXES | WRITES_BACK);
        return moves_words ? decode_words(code[0]) : decode_exclusive(code);
    }
    if (has(code[0], 0xFFC0, 0xF380) && has(code[1], 0xD000, 0x8000)) {
        return decode_control(code);
    }
    if (has(code[0], 0xFFD0, 0xFB90)) {
        return THUMB_DIVIDE;
    }
    if (code[0] == 0xF85D && has(code[1], 0x0F00, 0x0B00)) {
        return THUMB_POP;
    }
    return releases_stack(code) ? THUMB_RELEASE : THUMB_PLAIN;
}

/* The first row that fits holds. */
static const struct {
    uint32_t mask, value;
    uint8_t needs;
} wide_needs[] = {
    {0xF800D000, 0xF000D000, 0},             /* BL */
    {0xFF80D000, 0xF3808000, 0},             /* MSR, MRS, hints and barriers */
    {0xF800D000, 0xF0009000, CORE_BASELINE}, /* B.W */
    {0xFB708000, 0xF2400000, CORE_BASELINE}, /* MOVW and MOVT */
    {0xFFD00000, 0xFB900000, CORE_BASELINE}, /* Division */
    {0xFFF0F000, 0xE840F000, CORE_V8},       /* TT */
    {0xFFFFFFFF, 0xE97FE97F, CORE_V8},       /* SG */
    {0xFFE00080, 0xE8C00080, CORE_V8},       /* Acquire and release */
    {0xFFE00000, 0xE8400000, CORE_BASELINE}, /* Exclusives */
    {0xFFE000C0, 0xE8C00040, CORE_BASELINE},
    {0xEC000000, 0xEC000000, CORE_DSP},      /* The FPU */
    {0xFFF00000, 0xEAC00000, CORE_DSP},      /* PKHBT */
    {0xFF80F080, 0xFA80F000, CORE_DSP},      /* Parallel sums */
    {0xFFD0F0C0, 0xFA80F080, CORE_DSP},      /* QADD and SEL */
    {0xFFAFF080, 0xFA0FF080, CORE_MAINLINE}, /* Extensions with no sum */
    {0xFF80F080, 0xFA00F080, CORE_DSP},
    {0xFFF00000, 0xFB000000, CORE_MAINLINE}, /* MLA */
    {0xFF9000F0, 0xFB800000, CORE_MAINLINE}, /* SMULL and UMLAL */
    {0xFF000000, 0xFB000000, CORE_DSP},      /* The other products */
    {0, 0, CORE_MAINLINE},
};

unsigned thumb_needs(const uint16_t *code)
{
    if (thumb_size(code) == 2) {
        return has(code[0], 0xF500, 0xB100)         ? CORE_BASELINE
               : decode_narrow(code[0]) == THUMB_IT ? CORE_MAINLINE
                                                    : 0;
    }
    unsigned row = 0;
    while ((((uint32_t)code[0] << 16 | code[1]) & wide_needs[row].mask) != wide_needs[row].value) {
        row++;
    }
    return wide_needs[row].needs;
}

bool thumb_reserves_stack(const uint16_t *code)
{
    const bool subtracts = has(code[0], 0xFBEF, 0xF1AD) || has(code[0], 0xFBFF, 0xF2AD);
    const bool pushes_one = code[0] == 0xF84D && has(code[1], 0x0F00, 0x0D00);
    return has(code[0], 0xFF80, 0xB080) || pushes_one ||
           ((subtracts || code[0] == 0xEBAD) && has(code[1], 0x8F00, THUMB_SP << 8));
}

uint32_t thumb_literal_address(const uint16_t *code, uint32_t address)
{
    const uint32_t base = (address + 4) & ~3U;
    return has(code[0], 0xF800, 0x4800) ? base + 4 * (code[0] & 0xFF)
           : code[0] == 0xF8DF          ? base + (code[1] & 0xFFF)
                                        : 0;
}

uint32_t thumb_branch_target(const uint16_t *code, uint32_t address)
{
    if (has(code[0], 0xF500, 0xB100)) {
        return address + 4 + (code[0] >> 2 & 0x3E) + (code[0] >> 3 & 0x40);
    }
    const bool is_branch = has(code[0], 0xF000, 0xD000) && !has(code[0], 0x0E00, 0x0E00);
    return is_branch ? address + 4 + (uint32_t)(2 * (int8_t)code[0]) : 0;
}

bool thumb_ends_in_call(const uint16_t *code)
{
    return (has(code[0], 0xF800, 0xF000) && has(code[1], 0xD000, 0xD000)) ||
           has(code[1], 0xFF87, 0x4780);
}

/* A long branch may be a call in the tail, and DSB comes with a reset. */
bool thumb_may_leave(const uint16_t *code)
{
    const bool loads_pc = (has(code[0], 0xFE50, 0xE810) && code[1] >> THUMB_PC) ||
                          (has(code[0], 0xFF70, 0xF850) && code[1] >> 12 == THUMB_PC);
    const bool branches_far = has(code[0], 0xF800, 0xF000) && has(code[1], 0xC000, 0x8000) &&
                              (code[1] & 0x1000 || !has(code[0], 0x0380, 0x0380));
    const bool uses_table = has(code[0], 0xFFF0, 0xE8D0) && has(code[1], 0xFFE0, 0xF000);
    return has(code[0], 0xFF00, 0xBD00) || has(code[0], 0xFF80, 0x4700) || loads_pc ||
           branches_far || uses_table || (code[0] == 0xF3BF && code[1] == 0x8F4F);
}

/* The last few are what unoptimised code does on entry to a function. */
static bool is_inert(const uint16_t *code)
{
    enum { BARRIER = 0xF3BF, MOV_R8_R8 = 0x46C0 };
    return has(code[0], 0xFF0F, 0xBF00) || has(code[0], 0xFFFC, 0xB670) || code[0] == BARRIER ||
           code[0] == MOV_R8_R8 || has(code[0], 0xFE00, 0xB400) || has(code[0], 0xFF00, 0xAF00) ||
           has(code[0], 0xFF80, 0xB080) || code[0] == 0x466F;
}

bool thumb_follow_inert(const uint16_t *code, uint32_t *address)
{
    if (has(code[0], 0xF800, 0xE000)) {
        *address += 4 + (uint32_t)((int32_t)((uint32_t)code[0] << 21) >> 20);
    } else if (code[0] == 0xF7FF && has(code[1], 0xF800, 0xB800)) { /* B.W, a short way back */
        *address += 4 + (0xFFFFF000 | (code[1] & 0x7FFU) << 1);
    } else if (is_inert(code)) {
        *address += thumb_size(code);
    } else {
        return false;
    }
    return true;
}

static thumb_address decode_narrow_address(uint16_t code)
{
    static const uint8_t indexed_sizes[] = {4, 2, 1, 1, 4, 2, 1, 2};
    const uint8_t base = code >> 3 & 7;
    if (code >> 12 == 5) {
        return (thumb_address){indexed_sizes[code >> 9 & 7], base, .index = code >> 6 & 7};
    }
    const uint8_t size = code >> 12 == 6 ? 4 : code >> 12 == 7 ? 1 : code >> 12 == 8 ? 2 : 0;
    return (thumb_address){size, base, THUMB_PC, 0, size * (code >> 6 & 0x1F)};
}

thumb_address thumb_decode_address(const uint16_t *code)
{
    enum { HAS_LONG_OFFSET = 0x80, HAS_OFFSET = 0x800, IS_BEFORE = 0x400, IS_UP = 0x200 };
    if (thumb_size(code) == 2) {
        return decode_narrow_address(code[0]);
    }
    const uint8_t base = code[0] & 0xF, size = (uint8_t)(1 << (code[0] >> 5 & 3));
    const bool is_hint = size < 4 && code[1] >> 12 == THUMB_PC;
    if (!has(code[0], 0xFE00, 0xF800) || base == THUMB_PC || size > 4 || is_hint) {
        return (thumb_address){0};
    }
    if (code[0] & HAS_LONG_OFFSET) {
        return (thumb_address){size, base, THUMB_PC, 0, code[1] & 0xFFF};
    }
    if (code[1] & HAS_OFFSET) {
        const int32_t offset = code[1] & IS_BEFORE ? code[1] & 0xFF : 0;
        return (thumb_address){size, base, THUMB_PC, 0, code[1] & IS_UP ? offset : -offset};
    }
    return (thumb_address){size, base, code[1] & 0xF, code[1] >> 4 & 3, 0};
}

static void add_list(thumb_transfer *transfer, unsigned bits)
{
    for (; bits; bits &= bits - 1) {
        transfer->registers[transfer->count++] = (uint8_t)__builtin_ctz(bits);
    }
}

static void add_floats(thumb_transfer *transfer, const uint16_t *code)
{
    const bool is_double = code[1] & 0x100;
    const unsigned number = code[1] >> 12, extra_bit = code[0] >> 6 & 1;
    const unsigned first = is_double ? 2 * number : 2 * number + extra_bit;
    const bool is_one_register = code[0] & INDEXES && !(code[0] & WRITES_BACK);
    const unsigned count = is_one_register ? 1U + is_double : code[1] & 0xFF;
    while (transfer->count < count && first + transfer->count < 32) {
        transfer->registers[transfer->count] = (uint8_t)(THUMB_S0 + first + transfer->count);
        transfer->count++;
    }
}

thumb_transfer thumb_decode_transfer(const uint16_t *code)
{
    thumb_transfer transfer = {.is_load = code[0] & (thumb_size(code) == 2 ? 0x800 : LOADS)};
    if (thumb_size(code) == 2) {
        add_list(&transfer, code[0] & 0xFF);
    } else if (thumb_uses_fpu(code)) {
        add_floats(&transfer, code);
    } else if (code[0] & IS_DUAL) {
        add_list(&transfer, 1U << (code[1] >> 12));
        add_list(&transfer, 1U << (code[1] >> 8 & 0xF));
    } else {
        add_list(&transfer, code[1]);
    }
    return transfer;
}

static uint16_t bit_of(unsigned halfword, unsigned shift, unsigned mask)
{
    return (uint16_t)(1U << (halfword >> shift & mask));
}

/* Within an IT block only comparisons set flags. */
static thumb_steering steer_narrow(uint16_t code, bool is_in_it)
{
    const uint16_t low = bit_of(code, 0, 7), middle = bit_of(code, 3, 7);
    const unsigned operation = code >> 6 & 0xF;
    switch (code >> 8) {
    case 0x00 ... 0x17:
    case 0x1C ... 0x1F:
        return (thumb_steering){.sources = middle, .sets_flags = !is_in_it};
    case 0x18 ... 0x1B:
        return (thumb_steering){.sources = middle | bit_of(code, 6, 7), .sets_flags = !is_in_it};
    case 0x20 ... 0x27:
        return (thumb_steering){0, !is_in_it, .reads_carry = true};
    case 0x28 ... 0x3F:
        return (thumb_steering){.sources = bit_of(code, 8, 7),
                                .sets_flags = !is_in_it || code < 0x3000};
    case 0x40 ... 0x43:
        return (thumb_steering){low | middle,
                                !is_in_it || operation == 8 || operation == 10 || operation == 11,
                                .reads_carry = operation == 5 || operation == 6};
    case 0x45:
        return (thumb_steering){bit_of((code & 7) | (code >> 4 & 8), 0, 0xF) | bit_of(code, 3, 0xF),
                                .sets_flags = true};
    case 0xD0 ... 0xDD:
        return (thumb_steering){.tests_flags = true};
    default:
        return (thumb_steering){has(code, 0xF500, 0xB100) ? low : 0,
                                .tests_flags = decode_narrow(code) == THUMB_IT};
    }
}

thumb_steering thumb_decode_steering(const uint16_t *code, bool is_in_it)
{
    enum { SETS_FLAGS = 1 << 4 };
    if (thumb_size(code) == 2) {
        const thumb_steering narrow = steer_narrow(code[0], is_in_it);
        const bool tests_register = has(code[0], 0xF500, 0xB100);
        return narrow.sets_flags || narrow.tests_flags || tests_register ? narrow
                                                                         : (thumb_steering){0};
    }
    const bool takes_number = has(code[0], 0xFA00, 0xF000) && has(code[1], 0x8000, 0);
    const bool takes_register = has(code[0], 0xFE00, 0xEA00) || has(code[0], 0xFF80, 0xFA00);
    if ((takes_number || takes_register) && code[0] & SETS_FLAGS) {
        const uint16_t sources =
            bit_of(code[0], 0, 0xF) | (takes_register ? bit_of(code[1], 0, 0xF) : 0);
        return (thumb_steering){sources & (uint16_t) ~(1U << THUMB_PC), true,
                                .reads_carry = has(code[0], 0x01C0, 0x0140)};
    }
    return (thumb_steering){
        .is_opaque = code[0] == 0xEEF1 && code[1] == 0xFA10,
        .tests_flags = has(code[0], 0xF800, 0xF000) && has(code[1], 0xD000, 0x8000) &&
                       !has(code[0], 0x0380, 0x0380),
    };
}
