/* What random programs with parts work with.

   Transfers take another time on each target, so the order in which actors get a bus may differ.
   Each therefore has chips and a sector of its own, and keeps its own notes. All begin at each
   beat, and are done before its middle, when the scenario plays its steps. */
#pragma once

#include <pawl/pawl.h>

#include <stdio.h>
#include <string.h>

enum { BEAT_US = 4000000, ACTORS = 4, NOTES_MAX = 200, ROOM = 300, POISON = 0x5A };

/* The frame of every actor. */
typedef struct {
    unsigned actor, outcome;
    pawl_i2c_device chip, nobody;
    pawl_spi_device flash;
    pawl_pwm outputs[2];
    PAWL_BRANCHES(3) race;
    pawl_handle helper;
    uint8_t head[4], status;
    uint16_t sample;
    uint8_t out[ROOM], in[ROOM], before[ROOM];
} tools;

static pawl_i2c *i2c[2];
static pawl_spi *spi;
static pawl_uart *peer;
static pawl_storage *storage;
static pawl_analog knobs[2];
static pawl_instant start;

PAWL_INTERRUPT_EXECUTOR(urgent);

static struct {
    unsigned count;
    struct {
        unsigned line, value;
    } each[NOTES_MAX];
} notes[ACTORS];

#define MY (self->own)
#define AWAIT(wait)                                                                                \
    PAWL_AWAIT(wait);                                                                              \
    MY.outcome = pawl_outcome()
#define BLOCK(wait) MY.outcome = PAWL_BLOCK(wait)
#define IS_OK (MY.outcome == PAWL_IO_OK)
#define NOTE(value) note(MY.actor, __LINE__, value)

static inline void note(unsigned actor, unsigned line, unsigned value)
{
    PAWL_ASSERT(notes[actor].count < NOTES_MAX);
    notes[actor].each[notes[actor].count++] = (__typeof__(*notes->each)){line, value};
}

static inline pawl_instant half_beat(unsigned count)
{
    return pawl_after(start, pawl_us((uint64_t)count * BEAT_US / 2));
}

static inline unsigned digest(const uint8_t *bytes, size_t size)
{
    unsigned sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum = sum * 31 + bytes[i];
    }
    return sum;
}

static inline void invent(uint8_t *bytes, size_t size, unsigned seed)
{
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)(seed + i * i * 7);
    }
}

static inline bool is_poisoned(const uint8_t *bytes, size_t size)
{
    return *bytes == POISON && !memcmp(bytes, bytes + 1, size - 1);
}

static inline void command(tools *own, uint8_t code, unsigned address)
{
    memcpy(own->head, (uint8_t[]){code, 0, (uint8_t)(address >> 8), (uint8_t)address}, 4);
}

/* It reads until it is aborted. */
PAWL_TASK_POOL(reader, ACTORS, {
    tools *own;
    bool is_on_spi;
})
{
    while (self->is_on_spi) {
        PAWL_AWAIT(pawl_spi_write_read(&self->own->flash, self->own->head, 4, self->own->in, 100));
    }
    for (;;) {
        PAWL_AWAIT(pawl_i2c_write_read(&self->own->chip, self->own->head, 1, self->own->in, 40));
    }
}
PAWL_END

PAWL_TASK(conductor, { unsigned beats, beat; })
{
    for (; self->beat <= self->beats; self->beat++) {
        PAWL_AWAIT(pawl_sleep_until(half_beat(2 * self->beat + 1)));
        printf("beat %u\n", self->beat);
    }
}
PAWL_END

static inline void open_bench(void)
{
    start = pawl_now();
    spi = pawl_spi_controller(18, 19, 16);
    storage = pawl_storage_open();
    knobs[0] = pawl_adc_input(26);
    knobs[1] = pawl_adc_input(27);
    pawl_executor_start(urgent, 0, 1);
}

static inline void play(unsigned beats)
{
    pawl_spawn(conductor, 0, .beats = beats);
    pawl_run();
    for (unsigned actor = 0; actor < ACTORS; actor++) {
        for (unsigned i = 0; i < notes[actor].count; i++) {
            printf("line %u: %x\n", notes[actor].each[i].line, notes[actor].each[i].value);
        }
    }
    puts("done");
}
