/* Holds a run to its scenario's limits, whichever target it was on. */
#pragma once

#include "report/result.h"

/* The result of a run that has ended. If it passed where its limits cannot be measured, it is
   played again on a target that can, and must pass there too. */
result *metering_judge(const session *run, const session_options *playing);
