/* One search of one image. */
#pragma once

#include "explorer.h"

/* An error means bad set-up. */
exploration *search_image(const scenario *test, const image *built, const search_order *order,
                          GError **error);
