#include "polling.h"

#include "link.h"
#include "machine.h"
#include "machine/models.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "thumb.h"
#include "trial.h"

#include <glib.h>
#include <pawl/harness/player_link.h>

/* So many steps after its last read, the code has left the loop. */
enum { TURN_STEPS_MAX = 1 << 12, POLLING_REPEATS = 3, LOOP_READS_MAX = 8 };

/* In bytes above the stack pointer, where unoptimised code keeps its locals. */
enum { FRAME_MAX = 128 };

#define WORDS "the register at 0x%08x, which nothing models (pawl_test_registers)"

/* A loop may read several registers in turn. So each read is compared with one that is kept, until
   too many others have come. */
static struct {
    uint64_t polled_step;
    uint32_t pc, address;
    uint32_t reads, repeats;
    uint32_t polled; /* The last that was, unless it has been written since; or 0. */
    uint32_t is_explained;

    /* Of the handler that runs, unless another has preempted it. */
    uint64_t ram_digest;
    uint32_t vector, unset;
} self;

static void remark(void)
{
    if (self.polled && !self.is_explained) {
        char text[PAWL_TEXT_MAX];
        g_snprintf(text, sizeof text, "the firmware has polled " WORDS, self.polled);
        pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_REMARK, .text = pawl_text_of(text)});
    }
}

void polling_start(void)
{
    static pawl_player_observer observer = {.before_verdict = remark};
    pawl_player_add_observer(&observer);
    state_add_history(&self, sizeof self);
}

void polling_note_access(uint32_t address, bool is_write)
{
    if (!is_write && self.vector && !self.unset && !memory_word(address & ~3U)) {
        self.unset = address;
    }
    if (is_write) {
        self.polled = self.polled / 4 == address / 4 ? 0 : self.polled;
        self.pc = self.address / 4 == address / 4 ? 0 : self.pc;
    } else if (cpu.pc == self.pc && address == self.address) {
        self.reads = 0;
        if (++self.repeats >= POLLING_REPEATS) {
            self.polled = address;
            self.polled_step = cpu_history.step;
        }
    } else if (!self.pc || ++self.reads > LOOP_READS_MAX) {
        self.pc = cpu.pc;
        self.address = address;
        self.reads = self.repeats = 0;
    }
}

static bool is_polling(void)
{
    return self.polled && cpu_history.step - self.polled_step < TURN_STEPS_MAX;
}

const char *polling_explain_loop(const char *message)
{
    static char longer[PAWL_TEXT_MAX];
    self.is_explained = is_polling();
    g_snprintf(longer, sizeof longer, "%s; it waits on " WORDS, message, self.polled);
    return self.is_explained ? longer : message;
}

/* ---- A handler that finds no flag set ---- */

void polling_note_entry(unsigned vector)
{
    self.ram_digest = state_ram.digest;
    self.vector = vector;
    self.unset = 0;
}

/* A search wipes the stack behind a handler, so one that does nothing leaves RAM as it was. */
void polling_note_return(unsigned vector)
{
    const unsigned line = vector - VECTOR_FIRST_IRQ - board.first_line;
    if (vector == self.vector && line < board.line_count && !link_is_trial()) {
        job_line *known = &machine_given.job->progress.coverage.lines[line];
        if (self.unset && state_ram.digest == self.ram_digest) {
            known->unset = self.unset;
        } else if (!known->has_acted) {
            known->has_acted = true;
        }
    }
    self.vector = 0;
}

/* ---- A loop that only such a register could end ---- */

static uint32_t awaited;
static bool has_other_business, is_stuck;

static void note_business(const access_record *made)
{
    const bool is_of_stack = made->address - cpu_get(THUMB_SP) < FRAME_MAX;
    const bool polls =
        !made->is_write && memory_is_sparse(made->address) && !models_cover(made->address);
    has_other_business |=
        cpu.vector ? made->is_write && made->address / 4 == awaited / 4 : !is_of_stack && !polls;
}

static bool has_business(void)
{
    return has_other_business || machine.activity > MACHINE_SPINS;
}

static void note_outcome(trial_outcome outcome)
{
    is_stuck = outcome == TRIAL_RUNS_ON && is_polling();
}

bool polling_is_stuck(uint64_t waits)
{
    if (subject.has_steps || !is_polling()) {
        return false;
    }
    awaited = self.polled;
    has_other_business = false;
    trial_run(&(trial_plan){.waits = waits, has_business, note_outcome, note_business});
    return is_stuck;
}
