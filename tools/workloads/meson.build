# The images that tools/bench measures: the ordinary release build, on the workloads' own ports.

ports = {'fake_clock': '-O2', 'minimal': '-Os'}
runtimes = {}
foreach port, optimization : ports
  flags = ['-DPAWL_RELEASE', optimization, '-flto']
  includes = [core_include, cortex_m_include, include_directories(port)]
  runtimes += {
    port: declare_dependency(
      link_with: static_library(
        port,
        core_sources,
        cortex_m_sources,
        c_args: cortex_m_flags + flags,
        include_directories: includes,
        build_by_default: false,
      ),
      sources: port / 'port.c',
      compile_args: cortex_m_flags + flags,
      include_directories: includes,
      link_args: cortex_m_link_flags + flags + ['-T' + qemu_scripts[0], '-T' + qemu_scripts[1]],
    ),
  }
endforeach

# A name, then the source, n and further flags.
counted = {
  'T1': ['yield.c', 1000, []],
  'T2': ['signal_ping_pong.c', 1000, []],
  'T3': ['channel_ping_pong.c', 1000, []],
  'T4': ['interrupt_wake.c', 1000, []],
  'T5.1': ['mutex_alone.c', 1000, []],
  'T5.2': ['mutex_contended.c', 1000, ['-DTASKS=2']],
  'T5.8': ['mutex_contended.c', 1000, ['-DTASKS=8']],
  'T6.1': ['tickers.c', 4096, ['-DTASKS=1']],
  'T6.16': ['tickers.c', 4096, ['-DTASKS=16']],
  'T6.256': ['tickers.c', 4096, ['-DTASKS=256']],
  'threads.T1': ['thread_yield.c', 1000, []],
  'threads.T2': ['thread_signals.c', 1000, ['-DSECOND=2']],
  'threads.T2.equal': ['thread_signals.c', 1000, ['-DSECOND=1']],
  'threads.T3': ['thread_channels.c', 1000, ['-DSECOND=2']],
  'threads.T3.equal': ['thread_channels.c', 1000, ['-DSECOND=1']],
  'threads.T4': ['thread_wake.c', 1000, []],
}
foreach name : ['T1', 'T2', 'T3', 'T4', 'T5.1', 'T5.8', 'T6.1']
  plain = counted[name]
  counted += {'all.' + name: [[plain[0], 'all_features.c'], plain[1], plain[2]]}
endforeach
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
  counted += {'P.' + primitive: [primitive + '.c', 256, []]}
endforeach
images = []
foreach name, workload : counted
  foreach operations : [workload[1], 2 * workload[1]]
    images += executable(
      '@0@-@1@.elf'.format(name, operations),
      workload[0],
      c_args: workload[2] + ['-DOPERATIONS=@0@'.format(operations)],
      dependencies: runtimes['fake_clock'],
      build_by_default: false,
    )
  endforeach
endforeach

foreach name, flags : {'T7': [], 'T7.task': ['-DONE_MORE_TASK'], 'T7.proof': ['-DPROVE']}
  images += executable(
    name + '.elf',
    'minimal/button_led.c',
    c_args: flags,
    dependencies: runtimes['minimal'],
    build_by_default: false,
  )
endforeach

alias_target('workloads', images)
