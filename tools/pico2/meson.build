# The program that talks to a real board.
serialport = dependency('libserialport', required: false)
board_lacks = arm_gcc_lacks + (serialport.found() ? [] : ['libserialport (Debian: libserialport-dev)'])
if board_lacks.length() > 0
  targets += {'pico2': {'common': {'lacks': [' and '.join(board_lacks)]}}}
  subdir_done()
endif

pico2_board = executable(
  'pawl-pico2',
  'drive.c',
  'main.c',
  'port.c',
  include_directories: include_directories('../pawl'),
  dependencies: [pico2_host, serialport],
  install: true,
  install_dir: pico2_program_dir,
)
pico2_parts += pico2_board

targets += {
  'pico2': {
    # One lock for all boards, as each shows the same drive while it is flashed.
    'common': pico2_target['common'] + {'lock': ['/tmp/pawl-board.lock']},
    'built': pico2_target['built'] + {'emulator': [pico2_board.full_path()]},
    'installed': pico2_target['installed'] + {'emulator': [pico2_program_dir / 'pawl-pico2']},
  },
}
