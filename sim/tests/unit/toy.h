/* A subject with no processor: code of so many steps, and a handler that may fire before each. A
   firing folds the step's number into `trail`, and the run fails if that ends as `bad_trail`. */
#pragma once

#include "search/subject.h"

enum { TOY_TRAILS_MAX = 1024 };

typedef struct {
    unsigned length, firings, factor;
    unsigned trails; /* The trail is kept below this, so that schedules meet. */
    unsigned bad_trail;
} toy_program;

extern toy_program toy;

/* Which trails the schedules have ended with, in all workers. */
extern bool *toy_endings;

static inline unsigned toy_fire(unsigned trail, unsigned place)
{
    return (trail * toy.factor + place + 1) % toy.trails;
}
