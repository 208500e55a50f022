/* Everything that firmware needs. */
#pragma once

#include <pawl/callback.h>
#include <pawl/channel.h>
#include <pawl/check.h>
#include <pawl/cleanup.h>
#include <pawl/deadline.h>
#include <pawl/executor.h>
#include <pawl/gpio.h>
#include <pawl/handle.h>
#include <pawl/insight.h>
#include <pawl/irq.h>
#include <pawl/mutex.h>
#include <pawl/select.h>
#include <pawl/signal.h>
#include <pawl/task.h>
#include <pawl/ticker.h>
#include <pawl/time.h>
#include <pawl/timer.h>
#include <pawl/uart.h>
#include <pawl/waker.h>
