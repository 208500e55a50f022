/* Lets a release build shed the work that it does only for the sake of a feature that the firmware
   never uses. A variable stands for each feature, and only the feature's own code sets it. Where
   that code is not linked, link-time optimisation proves the variable constant. */
#pragma once

#include <pawl/check.h>

/* False only with that proof. It is settled while building, and never costs a test at run time. */
#define PAWL_MAY_USE(feature) (PAWL_CHECKED || !__builtin_constant_p(!(feature)) || (feature))

#define PAWL_USE(feature) (PAWL_CHECKED ? (void)0 : (void)((feature) = true))

extern bool pawl_feature_closing; /* Of a channel. */
extern bool pawl_feature_doorbells;
extern bool pawl_feature_handles;
extern bool pawl_feature_threads;
extern bool pawl_feature_whereabouts; /* Cancelling and inheritance ask where a waiter is. */
