/* The C library's functions that reach beyond the firmware's state. */
#include "library.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* State that the library would keep to itself. explore.ld leaves this section with the firmware's.
 */
#define SAVED __attribute__((section(".pawl_saved")))

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names these. */

/* ---- Ending. The library's own exit would end the search. ---- */

typedef struct farewell {
    void (*function)(void);
    const struct farewell *next;
} farewell;

SAVED static const farewell *farewells;

extern void (*const __fini_array_start[])(void), (*const __fini_array_end[])(void);

int __wrap_atexit(void (*function)(void))
{
    farewell *added = pawl_library_allocate(sizeof *added, 0);
    if (added) {
        *added = (farewell){function, farewells};
        farewells = added;
    }
    return !added;
}

void __wrap_exit(int status)
{
    while (farewells) {
        const farewell *latest = farewells;
        farewells = latest->next;
        latest->function();
    }
    for (size_t i = (size_t)(__fini_array_end - __fini_array_start); i--;) {
        if (!pawl_host_is_harness(__fini_array_start[i])) {
            __fini_array_start[i]();
        }
    }
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    pawl_sim_exit(status);
}

/* ---- Hidden state ---- */

/* Each gives the same numbers as the library's own. It is on the heap, so that only firmware that
   draws numbers pays for it. */
typedef struct {
    struct random_data data;
    char table[128];
} generator;

SAVED static generator *dice;
SAVED static char *token_rest;

static struct random_data *seeded_dice(void)
{
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    if (!dice) {
        generator *fresh = pawl_library_allocate(sizeof *fresh, 0);
        *fresh = (generator){0};
        initstate_r(1, fresh->table, sizeof fresh->table, &fresh->data);
        dice = dice ? dice : fresh;
    }
    return &dice->data;
}

long __wrap_random(void)
{
    int32_t number;
    random_r(seeded_dice(), &number);
    return number;
}

int __wrap_rand(void)
{
    return (int)__wrap_random();
}

void __wrap_srandom(unsigned seed)
{
    srandom_r(seed, seeded_dice());
}

void __wrap_srand(unsigned seed)
{
    __wrap_srandom(seed);
}

char *__wrap_strtok(char *string, const char *separators)
{
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    char *rest = string ? string : token_rest;
    if (rest) {
        pawl_access_before(rest, strlen(rest), true);
    }
    return strtok_r(string, separators, &token_rest);
}

/* ---- What differs from run to run ---- */

#define REFUSAL(name)                                                                              \
    "the firmware is not deterministic: it calls " #name ", which reads the host. "                \
    "Use pawl_now for time and pawl_test_choose for chance"

#define REFUSE(name)                                                                               \
    void __wrap_##name(void)                                                                       \
    {                                                                                              \
        pawl_host_refuse(REFUSAL(name));                                                           \
    }

REFUSE(time)
REFUSE(clock)
REFUSE(gettimeofday)
REFUSE(timespec_get)
REFUSE(getpid)
REFUSE(getrandom)
REFUSE(getentropy)
REFUSE(arc4random)

PAWL_WRAP(int, clock_gettime, clockid_t clock, struct timespec *time)
{
    if (!PAWL_CALLED_BY_HARNESS) {
        pawl_host_refuse(REFUSAL(clock_gettime));
    }
    return __real_clock_gettime(clock, time);
}

/* NOLINTEND(bugprone-reserved-identifier) */
