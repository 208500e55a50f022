# Firmware tests as release builds with link-time optimisation, on QEMU.

qemu = find_program('qemu-system-arm', required: get_option('tests'), disabler: true)
foreach name : [
  'abort',
  'async_calls',
  'channel_kinds',
  'channel_model',
  'clock_waits',
  'condition',
  'frames',
  'many_timers',
  'mutex',
  'pipe',
  'pools',
  'recursive_mutex',
  'rwlock_model',
  'select',
  'semaphore',
  'service',
  'signal',
  'thread_clocks',
  'thread_crowds',
  'thread_executors',
  'thread_from_task',
  'thread_locks',
  'thread_model',
  'thread_primitives',
  'thread_priorities',
  'thread_waits',
]
  image = executable(
    name + '.elf',
    '../firmware' / name + '.c',
    'support.c',
    dependencies: runtimes['fake_clock'],
    build_by_default: false,
  )
  test(
    name,
    qemu,
    args: ['-machine', 'mps2-an505', '-nographic', '-semihosting', '-kernel', image],
    timeout: 120,
  )
endforeach
