# The programs in firmware/ and scenarios/ are built by `pawl`, and run from pytest/.
check = dependency('check', required: get_option('tests'), disabler: true)

unit = declare_dependency(
  link_with: static_library('unit-main', 'unit/main.c', dependencies: check),
  include_directories: include_directories('unit'),
  dependencies: check,
)

foreach name, sources : {
  'clock_arithmetic': [],
  'queue': files('../src/sched/queue.c'),
  'shared_timers': files('../src/time/shared_timers.c'),
  'time': [],
  'timer_tree': [],
  'transmitter': transmitter_source,
  'wire': wire_source,
}
  program = executable(
    name,
    'unit' / name + '.c',
    sources,
    include_directories: [core_include, sim_include, include_directories('../src/time')],
    dependencies: unit,
  )
  test(name, program, suite: 'unit', env: test_environment, timeout: 120)
endforeach
