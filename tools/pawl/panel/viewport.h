/* Between times and places on the timeline. */
#pragma once

#include "panel.h"

float viewport_x(const viewport *view, uint64_t time_us);
double viewport_time(const viewport *view, float x);

/* The nearest whole microsecond. */
uint64_t viewport_instant(const viewport *view, float x);

/* The anchor stays where it is. */
void viewport_zoom(viewport *view, double anchor_us, int notches);
void viewport_pan(viewport *view, float points);
void viewport_fit(viewport *view, uint64_t first_us, uint64_t last_us);

/* Brings that time into view, if it has changed. */
void viewport_follow(viewport *view, uint64_t time_us);

/* A round duration that is at least so wide. */
uint64_t viewport_tick(const viewport *view, float least_points);
