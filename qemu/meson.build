qemu_sources = [
  core_sources,
  player_sources,
  soft_pins_source,
  cortex_m_sources,
  cortex_m_harness_sources,
  files(
    'src/clock.c',
    'src/harness.c',
    'src/interrupts.c',
    'src/meter.c',
    'src/semihosting.c',
    'src/start.c',
    'src/uart.c',
  ),
]

# The flags for firmware, stated once: for `pawl`, and through pkg-config for users' own builds.
qemu_flags = cortex_m_flags + ['-std=gnu11', '-g', '-O2', '-funwind-tables', '-fno-optimize-sibling-calls']
qemu_link_flags = cortex_m_link_flags + ['-lm']
qemu_scripts = [meson.current_source_dir() / 'mps2_an505.ld', cortex_m_script]
qemu_include_dirs = [
  source_dir / 'core/include',
  source_dir / 'core/cortex_m/include',
  source_dir / 'qemu/include',
]

qemu_dir = get_option('libdir') / 'pawl-qemu'
qemu_installed_scripts = [qemu_dir / 'mps2_an505.ld', qemu_dir / 'sections.ld']

if meson.is_cross_build()
  qemu_library = static_library(
    'pawl-qemu',
    qemu_sources,
    c_args: qemu_flags,
    include_directories: [core_include, cortex_m_include, include_directories('include')],
    override_options: ['b_lto=false'],
    install: true,
    install_dir: qemu_dir,
  )
else
  # Meson builds for one machine at a time, so the host's build calls the cross compiler itself.
  arm_gcc = find_program('arm-none-eabi-gcc', required: false)
  if (
    not arm_gcc.found()
    or run_command(arm_gcc, cortex_m_machine_flags, '-E', '-xc', '/dev/null', check: false).returncode() != 0
  )
    lack = ['arm-none-eabi-gcc with picolibc (Debian: gcc-arm-none-eabi, picolibc-arm-none-eabi)']
    targets += {'qemu': {'common': {'lacks': lack}, 'built': {}, 'installed': {}}}
    subdir_done()
  endif
  arguments = qemu_flags + ['-Wall', '-Wextra', '-Wshadow'] + (get_option('werror') ? ['-Werror'] : [])
  foreach folder : qemu_include_dirs
    arguments += '-I' + folder
  endforeach
  compile = generator(
    arm_gcc,
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    arguments: arguments + ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
  qemu_library = custom_target(
    input: compile.process(qemu_sources, preserve_path_from: source_dir),
    output: 'libpawl-qemu.a',
    # `ar` alone would keep members of sources that are gone.
    command: ['sh', '-c', 'rm -f "$0" && arm-none-eabi-ar qcs "$0" "$@"', '@OUTPUT@', '@INPUT@'],
    build_by_default: true,
    install: true,
    install_dir: qemu_dir,
  )
endif

install_data(qemu_scripts, install_dir: qemu_dir)
install_headers(
  'include/pawl_port.h',
  source_dir / 'core/cortex_m/include/pawl_cortex_m.h',
  subdir: 'pawl-qemu',
)
pkgconfig_libraries = ['${prefix}' / qemu_dir / 'libpawl-qemu.a'] + qemu_link_flags
foreach script : qemu_installed_scripts
  pkgconfig_libraries += '-T${prefix}' / script
endforeach
import('pkgconfig').generate(
  name: 'pawl-qemu',
  description: 'Firmware for Pawl\'s port to QEMU\'s mps2-an505',
  subdirs: ['.', 'pawl-qemu'],
  extra_cflags: qemu_flags,
  libraries: pkgconfig_libraries,
)

targets += {
  'qemu': {
    'common': {
      'compiler': ['arm-none-eabi-gcc'],
      'compiler-variable': ['ARM_CC'],
      'gcc-flags': qemu_flags,
      'link-flags': qemu_link_flags,
      'own-dirs': core_own_dirs + [
        source_dir / 'core/cortex_m',
        source_dir / 'qemu/src',
        source_dir / 'qemu/include',
        include_dir / 'pawl-qemu',
      ],
      # Each instruction takes 2^7 ns, and idle time is skipped. The image's path comes last.
      'emulator': [
        'qemu-system-arm',
        '-machine', 'mps2-an505',
        '-display', 'none',
        '-monitor', 'none',
        '-serial', 'stdio',
        '-semihosting-config', 'enable=on,target=native',
        '-icount', 'shift=7,sleep=off',
        '-kernel',
      ],
    },
    'built': {
      'include-dirs': qemu_include_dirs,
      'libraries': [qemu_library.full_path()],
      'linker-scripts': qemu_scripts,
    },
    'installed': {
      'include-dirs': [include_dir, include_dir / 'pawl-qemu'],
      'libraries': [qemu_dir / 'libpawl-qemu.a'],
      'linker-scripts': qemu_installed_scripts,
    },
  },
}
