/* The upper word of a 64-bit time stands still until the lower one wraps, so only then can a
   reading of the two be torn. Such a word is known by having at most two values in the plainest
   run, as for "never" and for any time; and in a run with a wrap a small one that is new. */
#include "conflicts.h"
#include "machine.h"
#include "machine/image.h"
#include "support/process.h"

enum { PLAIN_VALUES_MAX = 2, UPPER_MAX = 255 };

typedef struct {
    uint32_t plain[PLAIN_VALUES_MAX];
    uint32_t plain_count; /* Beyond PLAIN_VALUES_MAX if it has had more. */
    uint32_t value;
    uint32_t run; /* In which it had that value. */
    uint64_t changed_us;
} word;

static struct {
    word *words;
    uint32_t run;
    uint64_t carry_us;
} self;

static bool is_plain(const word *known, uint32_t value)
{
    for (uint32_t i = 0; i < known->plain_count; i++) {
        if (i == PLAIN_VALUES_MAX || known->plain[i] == value) {
            return true;
        }
    }
    return false;
}

static void note_plain(const access_record *made)
{
    word *known = &self.words[made->offset / 4];
    if (!is_plain(known, made->value) && known->plain_count++ < PLAIN_VALUES_MAX) {
        known->plain[known->plain_count - 1] = made->value;
    }
}

static void note_late(const access_record *made)
{
    word *upper = &self.words[made->offset / 4];
    if (!made->value || made->value > UPPER_MAX || made->size != sizeof upper->value ||
        is_plain(upper, made->value)) {
        return;
    }
    if (upper->run != self.run || upper->value != made->value) {
        upper->run = self.run;
        upper->value = made->value;
        upper->changed_us = subject_time_us();
    }
    if (conflicts_is_contested(made) && image_code_owner(cpu.pc) != CODE_OF_PAWL) {
        self.carry_us = upper->changed_us;
    }
}

void subject_watch_carries(bool is_late)
{
    self.words = self.words ?: process_reserve(memory_ram_size() / 4 * sizeof(word));
    self.run++;
    self.carry_us = JOB_UNBOUNDED;
    access_observer = is_late ? note_late : note_plain;
}

uint64_t subject_end_watch_of_carries(void)
{
    access_observer = NULL;
    return self.carry_us;
}
