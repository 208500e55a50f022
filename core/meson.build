core_include = include_directories('include')

core_sources = files(
  'src/alarm.c',
  'src/call.c',
  'src/callback.c',
  'src/cancel.c',
  'src/channel.c',
  'src/claim.c',
  'src/cleanup.c',
  'src/clock.c',
  'src/condition.c',
  'src/copy.c',
  'src/counter.c',
  'src/deadline.c',
  'src/event_queue.c',
  'src/executor.c',
  'src/flags.c',
  'src/gpio.c',
  'src/guard.c',
  'src/handle.c',
  'src/insight.c',
  'src/interrupt_executor.c',
  'src/irq.c',
  'src/lease.c',
  'src/lifetime.c',
  'src/mutex.c',
  'src/once.c',
  'src/pipe.c',
  'src/pool.c',
  'src/post_mortem.c',
  'src/priority.c',
  'src/priority_channel.c',
  'src/pubsub.c',
  'src/queue.c',
  'src/recursive_mutex.c',
  'src/round_robin.c',
  'src/rwlock.c',
  'src/scheduler.c',
  'src/scope.c',
  'src/select.c',
  'src/semaphore.c',
  'src/service.c',
  'src/shared_timers.c',
  'src/signal.c',
  'src/soft_counter.c',
  'src/supervisor.c',
  'src/task_report.c',
  'src/thread.c',
  'src/ticker.c',
  'src/timeout.c',
  'src/timer.c',
  'src/trace.c',
  'src/turnstile.c',
  'src/uart.c',
  'src/waker.c',
  'src/watch.c',
  'src/watchdog.c',
  'src/zero_copy.c',
)

wire_source = files('player/wire.c')
transmitter_source = files('player/transmitter.c')

player_sources = wire_source + transmitter_source + files(
  'player/injection.c',
  'player/console.c',
  'player/order_step.c',
  'player/pin_steps.c',
  'player/player.c',
  'player/serial_steps.c',
  'player/soft_watchdog.c',
  'player/verdict.c',
)

shipped_sleeps_source = files('player/sleeps.c')
test_sleeps_source = files('player/test_sleeps.c')
sleeps_source = shipped_sleeps_source + test_sleeps_source

# For a player that is in the firmware's own image.
resident_player_sources = player_sources + sleeps_source + files('player/link.c', 'player/tasks.c')

soft_pins_source = files('player/soft_pins.c')

# Backtraces leave these out.
core_own_dirs = [
  source_dir / 'core/include',
  source_dir / 'core/player',
  source_dir / 'core/src',
  include_dir / 'pawl',
]

subdir('cortex_m')

install_subdir('include/pawl', install_dir: get_option('includedir'))
