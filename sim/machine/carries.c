/* The upper word of a 64-bit time is 0 until the lower one wraps, so only then can a reading of the
   two be torn. Such a word is known by being 0 in the plainest run, and not in one with a wrap. */
#include "conflicts.h"
#include "machine.h"
#include "support/process.h"

typedef struct {
    uint64_t changed_us;
    uint32_t value;
    uint32_t run; /* In which it had that value. */
    bool is_plain;
} word;

static struct {
    word *words;
    uint32_t run;
    uint64_t carry_us;
} self;

static void note_plain(const access_record *made)
{
    self.words[made->offset / 4].is_plain |= made->value != 0;
}

static void note_late(const access_record *made)
{
    word *upper = &self.words[made->offset / 4];
    if (upper->is_plain || !made->value || made->size != sizeof upper->value) {
        return;
    }
    if (upper->run != self.run || upper->value != made->value) {
        *upper = (word){subject_time_us(), made->value, self.run, false};
    }
    if (conflicts_is_contested(made)) {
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
