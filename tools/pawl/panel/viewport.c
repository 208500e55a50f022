#include "viewport.h"

#include <math.h>

enum { NARROWEST_US = 20, FAR_POINTS = 100000 };

/* The share of the width that stays clear at each end. */
static const double margin = 0.02;

static void show(viewport *view, double start_us, double span_us)
{
    view->span_us = CLAMP(span_us, NARROWEST_US, (double)INPUTS_HORIZON_US);
    view->start_us = CLAMP(start_us, -margin * view->span_us, (double)INPUTS_HORIZON_US);
}

float viewport_x(const viewport *view, uint64_t time_us)
{
    const double offset = ((double)time_us - view->start_us) / view->span_us * view->plot.w;
    return view->plot.x + (float)CLAMP(offset, -FAR_POINTS, FAR_POINTS);
}

double viewport_time(const viewport *view, float x)
{
    return view->start_us + (x - view->plot.x) / MAX(view->plot.w, 1) * view->span_us;
}

uint64_t viewport_instant(const viewport *view, float x)
{
    return (uint64_t)fmax(round(viewport_time(view, x)), 0);
}

void viewport_zoom(viewport *view, double anchor_us, int notches)
{
    const double share = (anchor_us - view->start_us) / view->span_us;
    show(view, view->start_us, view->span_us * pow(1.26, -notches));
    show(view, anchor_us - share * view->span_us, view->span_us);
}

void viewport_pan(viewport *view, float points)
{
    show(view, viewport_time(view, view->plot.x - points), view->span_us);
}

void viewport_fit(viewport *view, uint64_t first_us, uint64_t last_us)
{
    const double length_us = last_us > first_us ? (double)(last_us - first_us) : G_USEC_PER_SEC;
    const double span_us = length_us / (1 - 2 * margin);
    show(view, (double)first_us - margin * span_us, span_us);
}

void viewport_follow(viewport *view, uint64_t time_us)
{
    if (time_us == view->followed_us) {
        return;
    }
    view->followed_us = time_us;
    const double earliest_us = (double)time_us - (1 - margin) * view->span_us;
    const double latest_us = (double)time_us - margin * view->span_us;
    show(view, CLAMP(view->start_us, earliest_us, latest_us), view->span_us);
}

static uint64_t round_up(double least_us, uint64_t unit_us)
{
    uint64_t decade_us = unit_us;
    while ((double)decade_us * 5 < least_us) {
        decade_us *= 10;
    }
    const double decades = least_us / (double)decade_us;
    return decade_us * (decades <= 1 ? 1 : decades <= 2 ? 2 : 5);
}

uint64_t viewport_tick(const viewport *view, float least_points)
{
    const double least_us = view->span_us * least_points / MAX(view->plot.w, least_points);
    return round_up(least_us, least_us > 20.0 * G_TIME_SPAN_MINUTE   ? G_TIME_SPAN_HOUR
                              : least_us > 20.0 * G_TIME_SPAN_SECOND ? G_TIME_SPAN_MINUTE
                                                                     : 1);
}
