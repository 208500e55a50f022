#include "modelled.h"

#include "engine.h"
#include "machine.h"
#include "machine/models.h"
#include "thumb.h"
#include "words.h"

#include <glib.h>
#include <pawl/harness/fault_status.h>

access_record access_for_model;

/* Unicorn loads before it stores exclusively, which a chip does not. */
static access_record as_on_chip(access_record wanted)
{
    if (memory_note(cpu.pc)->kind == THUMB_STREX) {
        wanted.is_write = true;
        wanted.value = cpu_get(thumb_exclusive_source(memory_code(cpu.pc)));
    }
    wanted.value &= UINT32_MAX >> (32 - 8 * wanted.size);
    return wanted;
}

bool modelled_has(const access_record *wanted)
{
    const bool is_done =
        access_instruction.kind == ACCESS_WORDS && access_instruction.count < words.first;
    return access_instruction.kind != ACCESS_VOID && !is_done &&
           models_find(wanted->address, wanted->size, as_on_chip(*wanted).is_write);
}

static uint32_t take_answer(access_record *wanted, unsigned word)
{
    const uint32_t answer = models_take_answer();
    if (!wanted->is_write) {
        wanted->value = answer & UINT32_MAX >> (32 - 8 * wanted->size);
    }
    words.loaded[word] = wanted->value;
    access_tell(wanted);
    return wanted->value;
}

/* A model may look at which lines are pending. */
static void ask_model(const access_record *wanted, unsigned word, bool is_first)
{
    machine_note_dma(wanted->address, wanted->size, true); /* So stories tell of the access. */
    access_judge(wanted);
    cpu_history.step += !is_first;
    words.stop = word;
    if (is_first ? cpu_pass_point(CPU_NVIC_POINT, true, false)
                 : words_pass_later(CPU_NVIC_POINT, true)) {
        access_for_model = *wanted;
        words.stop = word;
        engine_pause(CPU_MODEL_ACCESS, false);
    }
    words.stop = 0;
}

/* As on a chip, an access to a device must be aligned. */
G_GNUC_NO_INLINE uint32_t modelled_access(access_record wanted)
{
    const bool has_words = access_instruction.kind == ACCESS_WORDS;
    const unsigned word = access_instruction.count++;
    wanted = as_on_chip(wanted);
    if (models_has_answer()) {
        return take_answer(&wanted, word);
    }
    if (wanted.address % wanted.size || (word && !has_words)) {
        cpu_raise_fault(PAWL_CFSR_UNALIGNED, wanted.address, false);
    } else if (word && !words_can_continue_at(word)) {
        cpu_raise_fault(PAWL_CFSR_ACCESS, wanted.address, false);
    } else {
        ask_model(&wanted, word, !has_words || word == words.first);
    }
    return 0;
}
