# The images that tools/bench measures: the ordinary release build, on the workloads' own ports.

# A runtime's name, then its port and optimisation.
variants = {
  'fake_clock': ['fake_clock', '-O2'],
  'fake_clock.Os': ['fake_clock', '-Os'],
  'minimal': ['minimal', '-Os'],
}
runtimes = {}
foreach name, variant : variants
  port = variant[0]
  flags = ['-DPAWL_RELEASE', variant[1], '-flto']
  includes = [core_include, cortex_m_include, include_directories(port)]
  runtimes += {
    name: declare_dependency(
      link_with: static_library(
        name,
        core_sources,
        cortex_m_sources,
        c_args: cortex_m_flags + flags,
        include_directories: includes,
        build_by_default: false,
      ),
      sources: port / 'port.c',
      compile_args: cortex_m_flags + flags,
      include_directories: includes,
      link_args: cortex_m_link_flags + flags + ['-ffunction-sections', '-fdata-sections'] + ['-T' + qemu_scripts[0], '-T' + qemu_scripts[1]],
    ),
  }
endforeach

# A name, then the source, n and further flags.
counted = {
  'yield': ['yield.c', 1000, []],
  'signals': ['signal_ping_pong.c', 1000, []],
  'channels': ['channel_ping_pong.c', 1000, []],
  'channels.struct': ['channel_structs.c', 1000, []],
  'interrupt': ['interrupt_wake.c', 1000, []],
  'mutex.1': ['mutex_alone.c', 1000, []],
  'mutex.2': ['mutex_contended.c', 1000, ['-DTASKS=2']],
  'mutex.8': ['mutex_contended.c', 1000, ['-DTASKS=8']],
  'timers.1': ['tickers.c', 4096, ['-DTASKS=1']],
  'timers.16': ['tickers.c', 4096, ['-DTASKS=16']],
  'timers.256': ['tickers.c', 4096, ['-DTASKS=256']],
  'timeout': ['timeouts.c', 1000, []],
  'select': ['select.c', 1000, []],
  'mixed': ['mixed.c', 256, []],
  'threads.yield': ['thread_yield.c', 1000, []],
  'threads.signals': ['thread_signals.c', 1000, ['-DSECOND=2']],
  'threads.signals.equal': ['thread_signals.c', 1000, ['-DSECOND=1']],
  'threads.channels': ['thread_channels.c', 1000, ['-DSECOND=2']],
  'threads.channels.equal': ['thread_channels.c', 1000, ['-DSECOND=1']],
  'threads.interrupt': ['thread_wake.c', 1000, []],
  'threads.timeout': ['thread_timeouts.c', 1000, []],
}
foreach primitive : [
  'condition',
  'event_queue',
  'flags',
  'once',
  'pipe',
  'priority_channel',
  'pubsub',
  'recursive_mutex',
  'rwlock',
  'semaphore',
  'service',
  'watch',
  'zero_copy',
]
  counted += {primitive: [primitive + '.c', 256, []]}
endforeach
for_speed_only = [
  'event_queue',
  'once',
  'priority_channel',
  'recursive_mutex',
  'rwlock',
  'service',
  'zero_copy',
  'threads.signals.equal',
  'threads.channels.equal',
]
foreach prefix, runtime : {'': 'fake_clock', 'Os.': 'fake_clock.Os'}
  foreach name, workload : counted
    if prefix != '' and name in for_speed_only
      continue
    endif
    foreach operations : [workload[1], 2 * workload[1]]
      executable(
        '@0@@1@-@2@.elf'.format(prefix, name, operations),
        workload[0],
        'all_features.c',
        c_args: workload[2] + ['-DOPERATIONS=@0@'.format(operations)],
        dependencies: runtimes[runtime],
        build_by_default: false,
      )
    endforeach
  endforeach
endforeach

# For their size, these link only what they use.
foreach name : ['timeout', 'select']
  executable(
    name + '.elf',
    counted[name][0],
    c_args: '-DOPERATIONS=1000',
    dependencies: runtimes['fake_clock.Os'],
    build_by_default: false,
  )
endforeach

foreach name, flags : {'button': [], 'button.task': ['-DONE_MORE_TASK'], 'button.proof': ['-DPROVE']}
  executable(
    name + '.elf',
    'minimal/button_led.c',
    c_args: flags,
    dependencies: runtimes['minimal'],
    build_by_default: false,
  )
endforeach
