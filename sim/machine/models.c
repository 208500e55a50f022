#include "machine/models.h"

#include "access.h"
#include "atomicity.h"
#include "commute.h"
#include "conflicts.h"
#include "machine/exceptions.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "story.h"
#include "thumb.h"
#include "words.h"

#include <glib.h>
#include <pawl/harness/harness.h>

enum { MODELS_MAX = 64, USUAL_STEPS_MAX = 1 << 14 };

typedef enum { NO_CALL, MODEL_RUNS, MODEL_HAS_ANSWERED } call_phase;

uint32_t models_count;
static register_model models[MODELS_MAX];

static struct {
    uint32_t phase;
    uint32_t address, value, size; /* Of a store that is exclusive; or else the answer alone. */
} call;

static uint64_t call_step;
static state_owner models_owner, call_owner;

void models_start(void)
{
    state_add_large(&models_owner, &models_count, sizeof models_count);
    state_add_large(&models_owner, models, sizeof models);
    state_add_large(&call_owner, &call, sizeof call);
    state_add_history(&call_step, sizeof call_step);
}

void models_reset(void)
{
    call_owner.is_touched = true;
    call = (typeof(call)){0};
}

/* ---- The table ---- */

static bool is_in_data(uint32_t base, uint32_t size)
{
    const uint32_t last = base + size - 1;
    return last >= base &&
           (memory_is_sparse(base) ? memory_is_sparse(last) : memory_ram_offset(base, size) >= 0);
}

void models_add(register_model added)
{
    PAWL_REQUIRE(added.size, "pawl_test_registers needs at least one byte");
    if (!is_in_data(added.base, added.size)) {
        static char reason[PAWL_TEXT_MAX];
        g_snprintf(reason, sizeof reason,
                   "pawl_test_registers cannot model 0x%08x: it takes RAM, and the plain memory "
                   "that `m33` has for peripherals",
                   added.base);
        pawl_player_refuse(reason);
    }
    models_owner.is_touched = true;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < models_count; i++) {
        if (models[i].base != added.base || models[i].size != added.size) {
            models[kept++] = models[i];
        }
    }
    if (kept == MODELS_MAX) {
        pawl_player_refuse("pawl_test_registers takes at most 64 ranges");
    }
    models[kept] = added;
    models_count = kept + 1;
}

uint32_t models_find(uint32_t address, unsigned size, bool is_write)
{
    for (uint32_t i = cpu.vector == VECTOR_HARDWARE ? 0 : models_count; i--;) {
        if (address - models[i].base < models[i].size || models[i].base - address < size) {
            return is_write ? models[i].write : models[i].read;
        }
    }
    return 0;
}

bool models_cover(uint32_t address)
{
    return models_find(address, 1, false) || models_find(address, 1, true);
}

/* ---- Calls ---- */

static bool stores_exclusively(void)
{
    return memory_note(cpu.pc)->kind == THUMB_STREX;
}

void models_call(void)
{
    const access_record wanted = access_for_model;
    const uint32_t function = models_find(wanted.address, wanted.size, wanted.is_write);
    call_owner.is_touched = true;
    call = (typeof(call)){MODEL_RUNS, wanted.address, wanted.value, wanted.size};
    call_step = cpu_history.step;
    commute_note_side_effect();
    words_settle();
    story_enter(function, false);
    exception_call(function, wanted.address, wanted.value);
    cpu_history.has_no_points = true;
}

bool models_is_running(void)
{
    return call.phase == MODEL_RUNS;
}

/* It cannot run again, since the model may have used the monitor. */
static void end_exclusive_store(void)
{
    const uint32_t offset = (uint32_t)memory_ram_offset(call.address, call.size);
    access_tell(&(access_record){call.address, offset, call.value, (uint8_t)call.size, true});
    cpu_set(thumb_exclusive_status(memory_code(cpu.pc)), 0);
    cpu.has_reservation = false;
    cpu_skip();
    models_take_answer();
}

bool models_return(void)
{
    const uint32_t answer = cpu_get(0);
    atomicity_leave_handler();
    if (!exception_return()) {
        return false;
    }
    story_leave();
    nvic_activate(VECTOR_HARDWARE); /* What it has pended must wait for the instruction. */
    if (stores_exclusively()) {
        end_exclusive_store();
    } else {
        call_owner.is_touched = true;
        call = (typeof(call)){.phase = MODEL_HAS_ANSWERED, .value = answer};
    }
    return true;
}

bool models_has_answer(void)
{
    return call.phase == MODEL_HAS_ANSWERED;
}

uint32_t models_take_answer(void)
{
    const uint32_t answer = call.value;
    models_reset();
    nvic_deactivate(VECTOR_HARDWARE);
    conflicts_follow_context();
    cpu_history.has_no_points = false;
    cpu_attend();
    return answer;
}

bool models_is_mid_access(void)
{
    return models_has_answer() ||
           (models_is_running() && cpu_history.step - call_step < USUAL_STEPS_MAX);
}
