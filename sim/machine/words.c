#include "words.h"

#include "access.h"
#include "engine.h"
#include "machine/models.h"
#include "machine/nvic.h"
#include "thumb.h"

#include <glib.h>

words_progress words;

static bool are_steps;

void words_start(bool is_searched)
{
    are_steps = is_searched;
}

/* The base must keep its address until the end. So what is loaded for it waits in the last
   register, which is still free. */
static unsigned keeper_of(const thumb_transfer *transfer, unsigned word)
{
    const bool is_base = transfer->registers[word] == thumb_base(words.code);
    return transfer->registers[is_base ? transfer->count - 1 : word];
}

void words_begin(const uint16_t *code, uint32_t base)
{
    if (!are_steps && !models_count) {
        return;
    }
    access_instruction.kind = ACCESS_WORDS;
    words.code = code;
    words.base = base;
    words.first = cpu.words_done;
    if (cpu.words_done) {
        const thumb_transfer transfer = thumb_decode_transfer(code);
        for (unsigned word = 0; word < MIN(cpu.words_done, transfer.count); word++) {
            words.loaded[word] = cpu_get(keeper_of(&transfer, word));
        }
        cpu.words_done = 0;
    }
}

void words_settle(void)
{
    const unsigned done = words.stop;
    if (!done) {
        return;
    }
    words.stop = 0;
    engine_seize();
    cpu.words_done = (uint8_t)done;
    const thumb_transfer transfer = thumb_decode_transfer(words.code);
    for (unsigned word = 0; transfer.is_load && word < done; word++) {
        cpu_set(keeper_of(&transfer, word), words.loaded[word]);
        if (keeper_of(&transfer, word) != transfer.registers[word]) {
            cpu_set(transfer.registers[word], words.base);
        }
    }
}

bool words_can_continue_at(unsigned word)
{
    const bool loads_pc = (words.code[0] & 0xFE50) == 0xE810 && words.code[1] >> THUMB_PC;
    return word < WORDS_CONTINUABLE && !loads_pc;
}

/* What a model of an earlier word has pended waits for the instruction's end. A stop would let it
   in sooner, and so change the steps. */
bool words_pass_later(cpu_trap kind, bool is_point)
{
    return nvic_is_due() || cpu_pass_point(kind, is_point, false);
}
