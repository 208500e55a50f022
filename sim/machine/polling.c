#include "polling.h"

#include "machine.h"
#include "machine/state.h"

#include <glib.h>
#include <pawl/harness/player_link.h>

/* So many steps after its last read, the code has left the loop. */
enum { TURN_STEPS_MAX = 1 << 12, POLLING_REPEATS = 3, LOOP_READS_MAX = 8 };

#define WORDS "the register at 0x%08x, which nothing models (pawl_test_registers)"

/* A loop may read several registers in turn. So each read is compared with one that is kept, until
   too many others have come. */
static struct {
    uint64_t polled_step;
    uint32_t pc, address;
    uint32_t reads, repeats;
    uint32_t polled; /* The last that was, unless it has been written since; or 0. */
    uint32_t is_explained;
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

const char *polling_explain_loop(const char *message)
{
    static char longer[PAWL_TEXT_MAX];
    self.is_explained = self.polled && cpu_history.step - self.polled_step < TURN_STEPS_MAX;
    g_snprintf(longer, sizeof longer, "%s; it waits on " WORDS, message, self.polled);
    return self.is_explained ? longer : message;
}
