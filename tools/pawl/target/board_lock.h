/* Keeps a real board to one user at a time, among all the runs on a machine. */
#pragma once

#include "target.h"

/* Waits for the board. Returns a descriptor that holds it until it is closed, or -1. */
int board_lock(const target *board, GError **error);
