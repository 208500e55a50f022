sim_include = include_directories('include')

# What the simulator shares with the 32-bit targets, so that firmware means the same on all.
sim_abi_flags = ['-funsigned-char', '-fshort-enums', '-DPAWL_CHECKED=1']

sim_own_flags = sim_abi_flags + ['-D_GNU_SOURCE', '-fno-stack-protector', '-fno-pie']

# The explorer builds these too.
sim_model_sources = files(
  'src/boot.c',
  'src/clock.c',
  'src/cmsis.c',
  'src/console.c',
  'src/crash.c',
  'src/nvic.c',
  'src/registers.c',
  'src/thread_locals.c',
  'src/threads.c',
  'src/waits.c',
  'src/watchdog.c',
)

sim_library = static_library(
  'pawl-sim',
  core_sources,
  resident_player_sources,
  soft_pins_source,
  sim_model_sources,
  'src/fingerprint.c',
  'src/pause.c',
  'src/sanitizers.c',
  'src/spin.c',
  'src/stacks.c',
  'src/watch.c',
  c_args: sim_own_flags + ['-fno-tree-vectorize'],
  include_directories: [core_include, sim_include],
  pic: false,
  # Firmware runs equally fast, and backtraces tell Pawl's frames apart, in any build type.
  override_options: ['optimization=2', 'debug=true', 'b_lto=false'],
  install: true,
)

# The flags for firmware, stated once: for `pawl`, and through pkg-config for users' own builds.
sim_sanitizer_flags = []
if get_option('b_sanitize') != 'none'
  sim_sanitizer_flags += '-fsanitize=' + get_option('b_sanitize')
endif
sim_common_flags = sim_abi_flags + sim_sanitizer_flags + [
  '-std=gnu11',
  '-g',
  '-O2',
  '-fno-pie',
  '-fno-optimize-sibling-calls',
  '-fno-tree-vectorize',
  '-ftrivial-auto-var-init=pattern',
  '-fsanitize-coverage=trace-pc',
]
sim_flags = {
  # The ends of lifetimes would fill otherwise empty blocks, each of which gets a hook.
  'gcc': sim_common_flags + ['-fstack-reuse=none'],
  # clang would leave the hook out of a loop of one block, and delete an endless loop or a null
  # access along with all that follows it.
  'clang': sim_common_flags + [
    '-fsanitize-coverage=no-prune',
    '-fno-finite-loops',
    '-fno-delete-null-pointer-checks',
  ],
}
sim_link_flags = sim_sanitizer_flags + ['-no-pie', '-Wl,--undefined=pawl_sim_boot', '-lm']

install_subdir('include', strip_directory: true, install_dir: include_dir / 'pawl-sim')
import('pkgconfig').generate(
  sim_library,
  description: 'Firmware for Pawl\'s simulator',
  subdirs: ['.', 'pawl-sim', 'pawl-sim/cmsis'],
  extra_cflags: sim_flags[cc.get_id()],
  libraries: sim_link_flags,
)

meson.override_dependency(
  'pawl-sim',
  declare_dependency(
    link_with: sim_library,
    include_directories: [core_include, sim_include, include_directories('include/cmsis')],
    compile_args: sim_flags[cc.get_id()],
    link_args: sim_link_flags,
  ),
)

sim_include_dirs = {
  'built': [source_dir / 'core/include', source_dir / 'sim/include', source_dir / 'sim/include/cmsis'],
  'installed': [include_dir, include_dir / 'pawl-sim', include_dir / 'pawl-sim/cmsis'],
}
sim_target = {
  'compiler': [' '.join(cc.cmd_array())],
  'compiler-is-clang': [(cc.get_id() == 'clang').to_string()],
  'compiler-variable': ['CC'],
  'gcc-flags': sim_flags['gcc'],
  'clang-flags': sim_flags['clang'],
  'link-flags': sim_link_flags,
  'own-dirs': core_own_dirs + [source_dir / 'sim/include', source_dir / 'sim/src', include_dir / 'pawl-sim'],
}
targets += {
  'sim': {
    'common': sim_target + {'searched-on': ['m33']},
    'built': {'include-dirs': sim_include_dirs['built'], 'libraries': [sim_library.full_path()]},
    'installed': {
      'include-dirs': sim_include_dirs['installed'],
      'libraries': [get_option('libdir') / 'libpawl-sim.a'],
    },
  },
}

# `pawl run --sanitize` and `--coverage`.
# gcc's check of a bool drops its `volatile`, so a loop that waits for a flag would never end.
sim_sanitize = ['-fsanitize=address,undefined', '-fno-sanitize=bool', '-fno-sanitize-recover=all']
sim_sanitize_link = sim_sanitize + ['-Wl,--undefined=pawl_sim_sanitizer_options']
# An atomic count is never kept in a register, where it would make a wait look like work.
sim_coverage = ['--coverage', '-fprofile-update=atomic', '-fdata-sections', '-fno-inline']
sim_coverage_link = ['--coverage', '-Wl,--undefined=__gcov_dump']
install_data('coverage.ld', install_dir: data_dir)
foreach name, flags : {
  'sim.sanitize': [sim_sanitize, sim_sanitize_link],
  'sim.coverage': [sim_coverage, sim_coverage_link],
  'sim.sanitize.coverage': [sim_sanitize + sim_coverage, sim_sanitize_link + sim_coverage_link],
}
  counts = name.endswith('.coverage')
  targets += {
    name: {
      'common': sim_target + {
        # A function that nothing calls must show as not covered.
        'gcc-flags': sim_flags['gcc'] + flags[0] + (counts ? ['-fkeep-static-functions'] : []),
        'clang-flags': sim_flags['clang'] + flags[0],
        'link-flags': sim_link_flags + flags[1],
      },
      'built': targets['sim']['built'] + {
        'linker-scripts': counts ? [meson.current_source_dir() / 'coverage.ld'] : [],
      },
      'installed': targets['sim']['installed'] + {
        'linker-scripts': counts ? [data_dir / 'coverage.ld'] : [],
      },
    },
  }
endforeach

virtual_board_sources = files('board/virtual_board.c') + soft_pins_source
subdir('machine')
subdir('m33')
