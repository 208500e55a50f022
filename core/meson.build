core_include = include_directories('include')

core_sources = files(
  'src/checks/call_chain.c',
  'src/checks/insight.c',
  'src/checks/lifetime.c',
  'src/checks/post_mortem.c',
  'src/checks/scope.c',
  'src/checks/task_report.c',
  'src/checks/trace.c',
  'src/io/adc.c',
  'src/io/bus.c',
  'src/io/claim.c',
  'src/io/gpio.c',
  'src/io/i2c.c',
  'src/io/io.c',
  'src/io/irq.c',
  'src/io/pwm.c',
  'src/io/spi.c',
  'src/io/storage.c',
  'src/io/uart.c',
  'src/io/uart1.c',
  'src/io/watchdog.c',
  'src/sched/call.c',
  'src/sched/cancel.c',
  'src/sched/cleanup.c',
  'src/sched/deadline.c',
  'src/sched/executor.c',
  'src/sched/guard.c',
  'src/sched/handle.c',
  'src/sched/interrupt_executor.c',
  'src/sched/pool.c',
  'src/sched/priority.c',
  'src/sched/queue.c',
  'src/sched/round_robin.c',
  'src/sched/scheduler.c',
  'src/sched/select.c',
  'src/sched/supervisor.c',
  'src/sched/thread.c',
  'src/sync/channel.c',
  'src/sync/condition.c',
  'src/sync/copy.c',
  'src/sync/event_queue.c',
  'src/sync/flags.c',
  'src/sync/lease.c',
  'src/sync/mutex.c',
  'src/sync/once.c',
  'src/sync/pipe.c',
  'src/sync/priority_channel.c',
  'src/sync/pubsub.c',
  'src/sync/recursive_mutex.c',
  'src/sync/rwlock.c',
  'src/sync/semaphore.c',
  'src/sync/service.c',
  'src/sync/signal.c',
  'src/sync/turnstile.c',
  'src/sync/waker.c',
  'src/sync/watch.c',
  'src/sync/zero_copy.c',
  'src/time/alarm.c',
  'src/time/callback.c',
  'src/time/clock.c',
  'src/time/counter.c',
  'src/time/raced_sleep.c',
  'src/time/shared_timers.c',
  'src/time/soft_counter.c',
  'src/time/ticker.c',
  'src/time/timeout.c',
  'src/time/timer.c',
)

cxx_source = files('cxx/abi.c')

io_words_source = files('src/io/io.c')
wire_source = files('player/wire.c')
transmitter_source = files('player/transmitter.c')

# What `pawl` reads a scenario's parts and patterns with, as the player does.
part_sources = files(
  'parts/analog.c',
  'parts/button.c',
  'parts/i2c_registers.c',
  'parts/kinds.c',
  'parts/led.c',
  'parts/nor.c',
  'parts/pulses.c',
  'parts/spi_flash.c',
  'player/pattern.c',
)

player_sources = wire_source + transmitter_source + part_sources + files(
  'player/bus_wires.c',
  'player/fitting.c',
  'player/injection.c',
  'player/console.c',
  'player/order_step.c',
  'player/part_steps.c',
  'player/parts.c',
  'player/pin_steps.c',
  'player/pin_wires.c',
  'player/player.c',
  'player/reset_steps.c',
  'player/serial_steps.c',
  'player/serial_wires.c',
  'player/soft_watchdog.c',
  'player/storage_chip.c',
  'player/terminal.c',
  'player/verdict.c',
)

shipped_sleeps_source = files('player/sleeps.c')
test_sleeps_source = files('player/test_sleeps.c')
sleeps_source = shipped_sleeps_source + test_sleeps_source

soft_io_source = files('player/soft_io.c')
soft_drivers_source = files('player/soft_drivers.c')

# For a player that is in the firmware's own image.
resident_player_sources = player_sources + sleeps_source + soft_drivers_source + files(
  'player/link.c',
  'player/no_models.c',
  'player/no_restarts.c',
  'player/resident_parts.c',
  'player/tasks.c',
)

soft_pins_source = files('player/soft_pins.c')

# Backtraces leave these out.
core_own_dirs = [
  source_dir / 'core/cxx',
  source_dir / 'core/include',
  source_dir / 'core/parts',
  source_dir / 'core/player',
  source_dir / 'core/src',
  include_dir / 'pawl',
]

subdir('cortex_m')

install_subdir('include/pawl', install_dir: get_option('includedir'))
