#include "toy.h"

#include "support/hash.h"
#include "support/process.h"

#include <assert.h>
#include <stdlib.h>

enum { SNAPSHOTS_MAX = 64 };

typedef struct {
    unsigned place, firings_left, trail;
} toy_state;

toy_program toy;
bool *toy_endings;
subject_position subject;
uint64_t subject_work;

static toy_state state;
static const subject_rules *wanted;
static struct {
    toy_state state;
    subject_position position;
} snapshots[SNAPSHOTS_MAX];
static unsigned snapshot_count;

void subject_start(const subject_rules *rules, subject_omissions *omissions __attribute__((unused)))
{
    wanted = rules;
    state = (toy_state){.firings_left = toy.firings};
    subject = (subject_position){.step = 1, .stop = STOP_POINT};
    snapshot_count = 0;
}

static bool stops_here(void)
{
    return subject.step >= wanted->forced || (wanted->listens && state.firings_left) ||
           (wanted->point_filter != NO_POINTS && !(subject_digest() & wanted->point_filter));
}

void subject_run(move_kind kind, uint32_t argument __attribute__((unused)))
{
    assert(subject.stop == STOP_POINT);
    subject_work++;
    if (kind == MOVE_FIRE) {
        assert(state.firings_left);
        state.firings_left--;
        state.trail = toy_fire(state.trail, state.place);
    } else {
        state.place++;
    }
    for (subject.step++; state.place < toy.length && !stops_here(); subject.step++) {
        state.place++;
    }
    if (state.place == toy.length) {
        toy_endings[state.trail] = true;
        subject.stop = STOP_END;
        subject.has_failed = state.trail == toy.bad_trail;
        subject.ending = state.trail;
    }
}

void subject_offer_all(move_offer *offer)
{
    *offer = (move_offer){.count = state.firings_left ? 2 : 1,
                          .options = {{.kind = MOVE_NONE}, {.kind = MOVE_FIRE}}};
}

void subject_offer(move_offer *offer)
{
    subject_offer_all(offer);
}

bool subject_can_end_loop(void)
{
    return state.firings_left;
}

bool subject_is_owed_firing(void)
{
    return state.firings_left;
}

uint64_t subject_digest(void)
{
    return hash_add_two(hash_add(0, state.place), state.firings_left, state.trail);
}

uint64_t subject_place(void)
{
    return state.place;
}

uint64_t subject_site(void)
{
    return state.place;
}

bool subject_is_urgent(void)
{
    return false;
}

uint64_t subject_surprises(void)
{
    return 0;
}

void subject_save(void)
{
    assert(snapshot_count < SNAPSHOTS_MAX);
    snapshots[snapshot_count].state = state;
    snapshots[snapshot_count++].position = subject;
}

void subject_restore(void)
{
    assert(snapshot_count);
    state = snapshots[snapshot_count - 1].state;
    subject = snapshots[snapshot_count - 1].position;
}

void subject_pop(void)
{
    subject_restore();
    snapshot_count--;
}

void subject_keep_alive(void)
{
}

/* ---- What only a replay or the machine needs ---- */

bool subject_can_loosen(subject_stimulus *next __attribute__((unused)))
{
    abort();
}

bool subject_find_edge(unsigned index __attribute__((unused)),
                       subject_edge *next __attribute__((unused)))
{
    return false;
}

uint64_t subject_call_path(void)
{
    abort();
}

bool subject_has_moments(void)
{
    return false;
}

uint64_t subject_wait_left_us(void)
{
    abort();
}

uint64_t subject_far_deadline_us(uint64_t after_us __attribute__((unused)))
{
    return JOB_UNBOUNDED;
}

uint64_t subject_time_us(void)
{
    abort();
}

bool subject_can_start_late(void)
{
    return false;
}

void subject_begin_under(job_conditions conditions __attribute__((unused)))
{
    abort();
}

void subject_watch_clock(reading_listener *listener __attribute__((unused)))
{
    abort();
}

void subject_watch_carries(bool is_late __attribute__((unused)))
{
    abort();
}

uint64_t subject_end_watch_of_carries(void)
{
    abort();
}

bool subject_mark_clock(bool is_marked __attribute__((unused)))
{
    abort();
}

uint64_t subject_digest_timeless(void)
{
    abort();
}

void subject_watch_atomicity(triple_listener *listener __attribute__((unused)))
{
    abort();
}

void subject_show(const move *moves __attribute__((unused)), uint64_t count __attribute__((unused)),
                  uint64_t last_step __attribute__((unused)))
{
    abort();
}

void subject_conclude(void)
{
    abort();
}

void process_refuse(const char *format __attribute__((unused)), ...)
{
    abort();
}
