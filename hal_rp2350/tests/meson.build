# The firmware beside this file is built by `pawl`, and run from pytest/.
program = executable('frame', 'unit/frame.c', dependencies: [unit, pico2_host])
test('frame', program, suite: 'unit', env: test_environment, timeout: 120)
