/* Everything that firmware needs. */
#pragma once

#include <pawl/channel.h>
#include <pawl/check.h>
#include <pawl/executor.h>
#include <pawl/gpio.h>
#include <pawl/irq.h>
#include <pawl/signal.h>
#include <pawl/task.h>
#include <pawl/time.h>
#include <pawl/timer.h>
#include <pawl/uart.h>
