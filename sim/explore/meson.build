# A second build of the simulator, in which the firmware and the core have a hook at each access.

explore_include = include_directories('include')

# Every access in the source must stay, and in its place. gcc still inlines, as it puts no hook on
# a struct that is passed to a call or returned by one.
explore_common_flags = sim_abi_flags + [
  '-g',
  '-fno-pie',
  '-fno-builtin',
  '-fno-optimize-sibling-calls',
  '-fno-stack-protector',
  '-fno-strict-aliasing',
  '-fno-delete-null-pointer-checks',
  '-ftrivial-auto-var-init=pattern',
  '-U_FORTIFY_SOURCE',
  '-fsanitize=thread',
  '-fsanitize-coverage=trace-pc',
  '-include', 'pawl_hooked.h',
]
explore_flags = {
  'gcc': explore_common_flags + [
    '-O1',
    '-finline-functions',
    '-finline-small-functions',
    '-fstack-reuse=none',
    '-fno-ipa-modref',
    '-fno-ipa-pure-const',
    '-fno-ipa-reference',
    '-fno-ipa-reference-addressable',
    '-fno-tree-ch',
    '-fno-tree-dominator-opts',
    '-fno-tree-dse',
    '-fno-tree-fre',
    '-fno-tree-loop-im',
    '-fno-tree-loop-optimize',
    '-fno-tree-phiprop',
    '-fno-tree-sink',
    '-Wno-tsan',
  ],
  'clang': explore_common_flags + [
    '-O0',
    '-fsanitize-coverage=no-prune',
    '-mllvm', '-tsan-instrument-read-before-write',
  ],
}

# The linker sends calls of these to the explorer.
explore_wrapped = '''
  main exit atexit pawl_fail pawl_conclude pawl_rwlock_lock_start
  pawl_test_choose pawl_player_run pawl_link_tell pawl_link_ask pawl_console_write
  memcpy memmove memset memcmp memchr strlen strnlen strcmp strncmp strcpy strncpy strcat strncat
  strchr strrchr strstr strtok strdup atoi atol strtol strtoul puts fputs
  sprintf snprintf vsprintf vsnprintf vfprintf putchar putc fputc fwrite
  malloc calloc realloc aligned_alloc free mmap munmap rand srand random srandom
  time clock clock_gettime gettimeofday timespec_get getpid getrandom getentropy arc4random
'''.split()

explore_options = ['debug=true', 'b_lto=false', 'b_sanitize=none', 'b_coverage=false']

explore_hooked = static_library(
  'pawl-hooked',
  core_sources,
  soft_pins_source,
  c_args: explore_flags[cc.get_id()] + ['-fdata-sections'],
  include_directories: [explore_include, core_include],
  pic: false,
  override_options: explore_options,
)

explore_library = static_library(
  'pawl-explore',
  player_sources,
  sim_model_sources,
  'access.c',
  'atomicity.c',
  'call_hooks.c',
  'deadlocks.c',
  'equals.c',
  'exhaust.c',
  'findings.c',
  'heap.c',
  'hooks.c',
  'host.c',
  'link.c',
  'loops.c',
  'machine.c',
  'memory.c',
  'moments.c',
  'moves.c',
  'output.c',
  'pass.c',
  'port.c',
  'process.c',
  'replay.c',
  'sample.c',
  'search.c',
  'seen.c',
  'sharing.c',
  'shrink.c',
  'stack_switch.c',
  'stacks.c',
  'start.c',
  'stores.c',
  'story.c',
  'strings.c',
  'switches.c',
  'traps.c',
  'trunk.c',
  'workers.c',
  objects: explore_hooked.extract_all_objects(recursive: false),
  # A wrapper knows its caller by the return address.
  c_args: sim_own_flags + ['-DPAWL_EXPLORE', '-fno-optimize-sibling-calls', '-U_FORTIFY_SOURCE'],
  include_directories: [core_include, sim_include],
  implicit_include_directories: false,
  pic: false,
  override_options: explore_options + ['optimization=2'],
  install: true,
)

install_subdir('include', strip_directory: true, install_dir: include_dir / 'pawl-sim/explore')
install_data('explore.ld', install_dir: data_dir)

explore_link_flags = ['-no-pie', '-Wl,-z,now,--undefined=pawl_sim_boot', '-lm']
explore_link_flags += '-Wl,--wrap=' + ',--wrap='.join(explore_wrapped)

# See tools/pawl/explore/call_hooks.c.
hooks_calls = host_machine.cpu_family() == 'x86_64'

targets += {
  'sim.explore': {
    'common': sim_target + {
      'gcc-flags': ['-std=gnu11'] + explore_flags['gcc'] + (hooks_calls ? ['-ffixed-r11'] : []),
      'gcc-hook-calls': [hooks_calls.to_string()],
      'clang-flags': ['-std=gnu11'] + explore_flags['clang'],
      'link-flags': explore_link_flags,
      'own-dirs': sim_target['own-dirs'] + [meson.current_source_dir()],
    },
    'built': {
      'include-dirs': [meson.current_source_dir() / 'include'] + sim_include_dirs['built'],
      'libraries': [explore_library.full_path()],
      'linker-scripts': [meson.current_source_dir() / 'explore.ld'],
    },
    'installed': {
      'include-dirs': [include_dir / 'pawl-sim/explore'] + sim_include_dirs['installed'],
      'libraries': [get_option('libdir') / 'libpawl-explore.a'],
      'linker-scripts': [data_dir / 'explore.ld'],
    },
  },
}
