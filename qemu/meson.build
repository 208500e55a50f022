qemu_sources = [
  core_sources,
  resident_player_sources,
  soft_pins_source,
  soft_io_source,
  cortex_m_sources,
  cortex_m_libc_source,
  cortex_m_fault_sources,
  cortex_m_harness_sources,
  files(
    'src/clock.c',
    'src/meter.c',
    'src/semihosting.c',
    'src/start.c',
    'src/uart.c',
  ),
]

qemu_scripts = [meson.current_source_dir() / 'mps2_an505.ld', cortex_m_script]
qemu_include_dirs = device_include_dirs + [source_dir / 'qemu/include']

qemu_dir = get_option('libdir') / 'pawl-qemu'
qemu_installed_scripts = [qemu_dir / 'mps2_an505.ld', qemu_dir / 'sections.ld']

qemu_measures = {'measures-with': ['qemu-system-arm, gcc-arm-none-eabi and picolibc-arm-none-eabi']}

if meson.is_cross_build()
  qemu_includes = [core_include, cortex_m_include, include_directories('include')]
  qemu_library = static_library(
    'pawl-qemu',
    qemu_sources,
    c_args: device_flags,
    include_directories: qemu_includes,
    override_options: ['b_lto=false'],
    install: true,
    install_dir: qemu_dir,
  )
  meson.override_dependency(
    'pawl-qemu',
    declare_dependency(
      link_with: qemu_library,
      include_directories: qemu_includes,
      compile_args: device_flags,
      link_args: device_link_flags + ['-T' + qemu_scripts[0], '-T' + qemu_scripts[1]],
    ),
  )
elif arm_gcc_lacks.length() > 0
  targets += {'qemu': {'common': qemu_measures + {'lacks': arm_gcc_lacks, 'searched-on': ['m33']}}}
  subdir_done()
else
  qemu_library = custom_target(
    input: arm_compile.process(
      qemu_sources,
      extra_args: device_flags + ['-I' + source_dir / 'qemu/include'],
      preserve_path_from: source_dir,
    ),
    output: 'libpawl-qemu.a',
    command: arm_archive,
    build_by_default: true,
    install: true,
    install_dir: qemu_dir,
  )
endif

install_data(qemu_scripts, install_dir: qemu_dir)
install_headers('include/pawl_port.h', cortex_m_headers, subdir: 'pawl-qemu')
# CMake would take the archive's path for a flag, and put it before the objects.
pkgconfig_libraries = ['-L${prefix}' / qemu_dir, '-lpawl-qemu'] + device_link_flags
foreach script : qemu_installed_scripts
  pkgconfig_libraries += '-T${prefix}' / script
endforeach
import('pkgconfig').generate(
  name: 'pawl-qemu',
  description: 'Firmware for Pawl\'s port to QEMU\'s mps2-an505',
  subdirs: ['.', 'pawl-qemu'],
  extra_cflags: device_flags,
  libraries: pkgconfig_libraries,
)

targets += {
  'qemu': {
    'common': device_target + qemu_measures + {
      'link-flags': device_link_flags,
      'searched-on': ['m33'],
      'own-dirs': device_own_dirs + [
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
      'debugger-flags': [
        '-S',
        '-chardev', 'socket,id=gdb,fd={fd},server=on,wait=off,nodelay=on',
        '-gdb', 'chardev:gdb',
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
