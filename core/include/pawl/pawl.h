/* Everything that firmware needs. The headers beside this one are for firmware, and those in
   driver/ and port/ for whoever writes a primitive, a driver or a port. Those in harness/ and
   detail/ carry no promise, and change between releases. */
#pragma once

#include <pawl/adc.h>
#include <pawl/callback.h>
#include <pawl/channel.h>
#include <pawl/check.h>
#include <pawl/cleanup.h>
#include <pawl/clock.h>
#include <pawl/condition.h>
#include <pawl/deadline.h>
#include <pawl/event_queue.h>
#include <pawl/executor.h>
#include <pawl/flags.h>
#include <pawl/gpio.h>
#include <pawl/handle.h>
#include <pawl/i2c.h>
#include <pawl/insight.h>
#include <pawl/io.h>
#include <pawl/irq.h>
#include <pawl/mutex.h>
#include <pawl/once.h>
#include <pawl/pipe.h>
#include <pawl/priority_channel.h>
#include <pawl/pubsub.h>
#include <pawl/pwm.h>
#include <pawl/recursive_mutex.h>
#include <pawl/rwlock.h>
#include <pawl/select.h>
#include <pawl/semaphore.h>
#include <pawl/service.h>
#include <pawl/signal.h>
#include <pawl/soft_counter.h>
#include <pawl/spi.h>
#include <pawl/storage.h>
#include <pawl/task.h>
#include <pawl/thread.h>
#include <pawl/ticker.h>
#include <pawl/time.h>
#include <pawl/timer.h>
#include <pawl/uart.h>
#include <pawl/waker.h>
#include <pawl/watch.h>
#include <pawl/watchdog.h>
#include <pawl/zero_copy.h>
