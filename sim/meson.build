sim_include = include_directories('include')

# What the simulator shares with the 32-bit targets, so that firmware means the same on all.
sim_abi_flags = ['-funsigned-char', '-fshort-enums', '-DPAWL_CHECKED=1']

sim_sanitizer_flags = []
if get_option('b_sanitize') != 'none'
  sim_sanitizer_flags += '-fsanitize=' + get_option('b_sanitize')
endif

# Where the host runs 32-bit code, `long` and pointers are the chip's too. The other flags keep what a
# 64-bit host has in common with it: the layout of structs, the rounding of floats, and a wide time_t.
sim_32_bit_flags = [
  '-m32',
  '-malign-double',
  '-msse2',
  '-mfpmath=sse',
  '-D_TIME_BITS=64',
  '-D_FILE_OFFSET_BITS=64',
]
runs_32_bits = false
if host_machine.cpu_family() == 'x86_64' and not get_option('sim32').disabled()
  trial = cc.run(
    '#include <errno.h>\nint main(void) { return errno = 0; }',
    args: sim_32_bit_flags + sim_sanitizer_flags,
    name: '32-bit code',
  )
  runs_32_bits = trial.compiled() and trial.returncode() == 0
endif
sim_is_32_bit = get_option('sim32').require(
  runs_32_bits,
  error_message: '32-bit x86 programs do not build or run here (Debian: gcc-multilib)',
).allowed()
sim_width_flags = sim_is_32_bit ? sim_32_bit_flags : []

sim_own_flags = sim_abi_flags + ['-D_GNU_SOURCE', '-fno-stack-protector', '-fno-pie']

virtual_board_sources = files('board/virtual_board.c') + soft_pins_source + soft_io_source

sim_library = static_library(
  'pawl-sim',
  core_sources,
  cxx_source,
  resident_player_sources,
  virtual_board_sources,
  'src/boot.c',
  'src/clock.c',
  'src/cmsis.c',
  'src/console.c',
  'src/crash.c',
  'src/fingerprint.c',
  'src/nvic.c',
  'src/parts.c',
  'src/pause.c',
  'src/registers.c',
  'src/sanitizers.c',
  'src/spin.c',
  'src/stack_limits.c',
  'src/stacks.c',
  'src/thread_locals.c',
  'src/threads.c',
  'src/waits.c',
  'src/watch.c',
  'src/watchdog.c',
  c_args: sim_width_flags + sim_own_flags + ['-fno-tree-vectorize'],
  include_directories: [core_include, sim_include],
  pic: false,
  # Firmware runs equally fast, and backtraces tell Pawl's frames apart, in any build type.
  override_options: ['optimization=2', 'debug=true', 'b_lto=false'],
  install: true,
)

# The flags for firmware, stated once: for `pawl`, and through pkg-config for users' own builds.
sim_common_flags = sim_width_flags + sim_abi_flags + sim_sanitizer_flags + [
  '-g',
  '-O2',
  '-fno-pie',
  '-fno-optimize-sibling-calls',
  '-fno-tree-vectorize',
  '-ftrivial-auto-var-init=pattern',
  '-fsanitize-coverage=trace-pc',
]
sim_flags = {
  # Inlining must not join large frames that the chip never has at once, as threads are held to them.
  'gcc': sim_common_flags + ['-fconserve-stack'],
  # clang would leave the hook out of a loop of one block, and delete an endless loop or a null
  # access along with all that follows it.
  'clang': sim_common_flags + [
    '-fsanitize-coverage=no-prune',
    '-fno-finite-loops',
    '-fno-delete-null-pointer-checks',
  ],
}
sim_link_flags = sim_is_32_bit ? ['-m32'] : []
sim_link_flags += sim_sanitizer_flags + ['-no-pie', '-Wl,--undefined=pawl_sim_boot', '-lm']

# CMake would turn -lm into the path of the 64-bit library. Any other flag goes before the objects.
sim_pkgconfig_libraries = []
foreach flag : sim_link_flags
  sim_pkgconfig_libraries += flag == '-lm' ? '-Wl,--push-state,--no-as-needed,-lm,--pop-state' : flag
endforeach

install_subdir('include', strip_directory: true, install_dir: include_dir / 'pawl-sim')
import('pkgconfig').generate(
  sim_library,
  description: 'Firmware for Pawl\'s simulator',
  subdirs: ['.', 'pawl-sim', 'pawl-sim/cmsis'],
  extra_cflags: sim_flags[cc.get_id()],
  libraries: sim_pkgconfig_libraries,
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
  'own-dirs': core_own_dirs + [source_dir / 'sim/board', source_dir / 'sim/include', source_dir / 'sim/src', include_dir / 'pawl-sim'],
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

# A user's part, as a library for `pawl` and the machine.
part_flags = ['-std=gnu11', '-g', '-O2', '-fPIC', '-funsigned-char', '-ffp-contract=off']
targets += {
  'sim.part': {
    'common': sim_target + {
      'gcc-flags': part_flags,
      'clang-flags': part_flags,
      'link-flags': ['-shared', '-nostartfiles', '-Wl,--no-undefined', '-lm'],
    },
    'built': {'include-dirs': [source_dir / 'core/include']},
    'installed': {'include-dirs': [include_dir]},
  },
}

# `pawl run --sanitize` and `--coverage`.
# gcc's check of a bool drops its `volatile`, so a loop that waits for a flag would never end.
sim_sanitize = ['-fsanitize=address,undefined', '-fno-sanitize=bool', '-fno-sanitize-recover=all']
sim_sanitize_link = sim_sanitize + ['-Wl,--undefined=pawl_sim_sanitizer_options']
# An atomic count is never kept in a register, where it would make a wait look like work.
sim_coverage = ['--coverage', '-fprofile-update=atomic', '-fdata-sections', '-fno-inline']
sim_coverage_link = ['--coverage', '-Wl,--undefined=__gcov_dump']
# A function that nothing calls must show as not covered.
sim_coverage_only = {'gcc': ['-fkeep-static-functions'], 'clang': []}
if sim_is_32_bit
  # Inline, a 64-bit count would leave its value in a register after all.
  sim_coverage_only = {
    'gcc': sim_coverage_only['gcc'] + ['-fno-inline-atomics'],
    'clang': ['-Xclang', '-target-feature', '-Xclang', '-cx8'],
  }
  sim_coverage_link += '-latomic'
endif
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
        'gcc-flags': sim_flags['gcc'] + flags[0] + (counts ? sim_coverage_only['gcc'] : []),
        # In C++ its check of calls through pointers needs run-time type information.
        'clang-flags': sim_flags['clang'] + flags[0] + ['-fno-sanitize=function'] + (counts ? sim_coverage_only['clang'] : []),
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

subdir('support')
subdir('elf')
subdir('search')
subdir('machine')
subdir('m33')
