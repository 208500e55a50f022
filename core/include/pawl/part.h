/* For writing a part: something outside the chip that a scenario wires to its pins.

       typedef struct { int32_t temperature; } probe;
       static uint8_t read(pawl_part *part) { return (uint8_t)((probe *)part->state)->temperature; }
       static const pawl_control controls[] = {
           {PAWL_FIELD(probe, temperature), .least = -40, .most = 125, .initial = 20}, {0}};
       PAWL_PART({.name = "probe", .size = sizeof(probe), .controls = controls,
                  .bus = PAWL_ON_I2C, .read = read});

   A part runs outside the firmware, takes no time, and is never preempted. A search saves and
   restores it, so all that it changes lies in its state or its memory. It has no clock, only a
   timer, and calls nothing but the functions below and those of <string.h> and <math.h>. */
#pragma once

#include <pawl/detail/compiler.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

PAWL_BEGIN_DECLS

typedef struct pawl_part pawl_part;

enum { PAWL_CONTROLS_MAX = 16, PAWL_FULL_DUTY = 1000000 };

/* What a control's number counts, and so how a scenario writes it. */
typedef enum {
    PAWL_UNIT_NONE,
    PAWL_UNIT_BITS,  /* Shown in hexadecimal. */
    PAWL_UNIT_FLAG,  /* false or true */
    PAWL_UNIT_LEVEL, /* low or high */
    PAWL_UNIT_PIN,   /* It is fixed, and required. */
    PAWL_UNIT_MICROVOLTS,
    PAWL_UNIT_MILLIHERTZ,
    PAWL_UNIT_MICROSECONDS,
    PAWL_UNIT_PPM, /* A percentage. */
} pawl_unit;

typedef enum {
    PAWL_SETTABLE, /* Under `parts`, and by steps. */
    PAWL_FIXED,    /* Under `parts` alone. */
    PAWL_READ_ONLY,
} pawl_access;

typedef struct {
    uint32_t count;
    int32_t least, most;
} pawl_bounds;

/* An int32_t of the state, or an array of them, that scenarios and pytest know by name. */
typedef struct {
    const char *name;
    uint32_t offset, count;
    int32_t least, most; /* If both are 0, whatever its unit allows. */
    int32_t initial;
    pawl_unit unit;
    pawl_access access;
    bool mirrors_pin; /* Traces show the pin in its place. */

    /* Optional: for a list whose bounds follow from fixed controls; and that is no field. */
    pawl_bounds (*bounds)(const void *state);
    int32_t (*get)(const pawl_part *part, uint32_t index);
    void (*set)(pawl_part *part, uint32_t index, int32_t value);
} pawl_control;

/* The first three of a control's fields. */
#define PAWL_FIELD(type, field)                                                                    \
    .name = #field, .offset = offsetof(type, field),                                               \
    .count = sizeof(((type *)0)->field) / (sizeof(int32_t))

/* A bus brings its own keys to the scenario, and its faults and steps. */
typedef enum { PAWL_ON_PINS, PAWL_ON_I2C, PAWL_ON_SPI, PAWL_ON_SERIAL } pawl_bus_kind;

/* A loss of power that a step causes, at a known time. */
enum { PAWL_TEAR_BY_TIME = 255 };

/* Only the name is required. */
typedef struct {
    const char *name;
    size_t size;                  /* Of its state, which starts as zero but for the controls. */
    const pawl_control *controls; /* They end with one that has no name. */
    pawl_bus_kind bus;
    uint8_t spi_modes; /* A bit for each that it understands; 0 for all. */
    bool is_periodic;  /* Its timer makes a steady train of edges, which may have any phase. */

    /* Says what is wrong with the fixed controls, or gives null. */
    const char *(*check)(const void *state);
    /* How many bytes of memory it wants. That starts as zero, and suits what is large. */
    size_t (*memory_size)(const void *state);

    void (*start)(pawl_part *part);   /* Before main. */
    void (*changed)(pawl_part *part); /* A step has set a control. */
    void (*wake)(pawl_part *part);    /* Its timer has run out. */
    void (*pin_changed)(pawl_part *part, unsigned pin, bool level);
    void (*pwm_changed)(pawl_part *part, unsigned pin, uint32_t hz, uint32_t duty_ppm);

    /* I2C: it is addressed, also by a repeated START, and returns whether it acknowledges. SPI: its
       chip select falls, and it returns whether it listens. */
    bool (*begin)(pawl_part *part, bool reads);
    /* It is sent a byte. On I2C it returns whether it acknowledges. */
    bool (*write)(pawl_part *part, uint8_t byte);
    /* On SPI this comes before the `write` of the same eight clocks. */
    uint8_t (*read)(pawl_part *part);
    void (*end)(pawl_part *part); /* A STOP; or its chip select rises. */

    /* The board's power fails, and comes back. A search tries each of the `tears`, up to 128: the
       ways in which that may leave what the part is busy with. */
    unsigned (*tears)(const pawl_part *part);
    void (*lose_power)(pawl_part *part, unsigned tear);
} pawl_part_kind;

typedef enum { PAWL_DRIVE_LOW, PAWL_DRIVE_HIGH, PAWL_DRIVE_NOTHING } pawl_drive;

/* A part may lie in a library of its own, so it reaches the player through this. */
typedef struct {
    void (*drive)(pawl_part *part, unsigned pin, pawl_drive drive);
    void (*drive_analog)(pawl_part *part, unsigned pin, int32_t microvolts);
    void (*wake_in)(pawl_part *part, uint64_t delay_us);
    uint64_t (*time_left)(const pawl_part *part);
    void (*stretch)(pawl_part *part, uint32_t duration_us);
    void (*send)(pawl_part *part, const void *bytes, size_t size);
    uint8_t *(*edit_memory)(pawl_part *part);
    void (*accuse)(const pawl_part *part, const char *reason);
} pawl_part_services;

struct pawl_part {
    void *state;
    const uint8_t *memory;
    const pawl_part_services *services;
};

/* ---- What a part can do ---- */

/* Several parts may hold one pin low. */
static inline void pawl_part_drive(pawl_part *part, unsigned pin, pawl_drive drive)
{
    part->services->drive(part, pin, drive);
}

/* What the ADC finds on the pin. */
static inline void pawl_part_drive_analog(pawl_part *part, unsigned pin, int32_t microvolts)
{
    part->services->drive_analog(part, pin, microvolts);
}

/* Sets its one timer; 0 stops that. */
static inline void pawl_part_wake_in(pawl_part *part, uint64_t delay_us)
{
    part->services->wake_in(part, delay_us);
}

/* Until its timer runs out; 0 if that is stopped. */
static inline uint64_t pawl_part_time_left_us(const pawl_part *part)
{
    return part->services->time_left(part);
}

/* On I2C: holds the clock low. */
static inline void pawl_part_stretch(pawl_part *part, uint32_t duration_us)
{
    part->services->stretch(part, duration_us);
}

/* On a serial line: sends bytes, at the line's rate. Up to 4 KiB wait their turn. */
static inline void pawl_part_send(pawl_part *part, const void *bytes, size_t size)
{
    part->services->send(part, bytes, size);
}

/* Its memory, for writing until the present function returns. */
static inline uint8_t *pawl_part_edit_memory(pawl_part *part)
{
    return part->services->edit_memory(part);
}

/* Fails the test as a misuse by the firmware. The reason follows the part's name, as in "is driven
   both ways at once". */
static inline void pawl_part_fail(const pawl_part *part, const char *reason)
{
    part->services->accuse(part, reason);
}

/* Once in a file: its pawl_part_kind. An image finds its kinds by the section, and a library its
   one by the name. */
#define PAWL_PART(...)                                                                             \
    static const pawl_part_kind pawl_this_kind = __VA_ARGS__;                                      \
    __attribute__((weak, visibility("default"))) const pawl_part_kind *const pawl_kind_of_file =   \
        &pawl_this_kind;                                                                           \
    __attribute__((used, section("pawl_parts"))) static const pawl_part_kind *const pawl_listed =  \
        &pawl_this_kind

PAWL_END_DECLS
