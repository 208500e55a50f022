model_flags = '-Wno-missing-field-initializers' # The rows of a table end with what they need.

# These know no core, and keep all that changes in the one struct of state.h.
pico2_peripherals = static_library(
  'pawl-pico2-peripherals',
  'bus.c',
  'clocks.c',
  'dma.c',
  'oscillators.c',
  'pins.c',
  'resets.c',
  'system.c',
  'time.c',
  'timer.c',
  'uart.c',
  'usb_controller.c',
  'usb_host.c',
  'usb_scripts.c',
  'watchdog.c',
  c_args: model_flags,
  dependencies: pico2_host,
  override_options: ['optimization=2'],
)

pico2_model = executable(
  'pawl-pico2-model',
  'board.c',
  'cable.c',
  'core.c',
  'foresight.c',
  'main.c',
  'rom.c',
  'steps.c',
  'unaided.c',
  c_args: model_flags,
  link_with: pico2_peripherals,
  dependencies: [machine, pico2_host],
  override_options: machine_options,
  install: true,
  install_dir: pico2_program_dir,
)
