# The target `m33`: the machine on the virtual board, and the port that firmware links for it.

m33_variants = ['m33', 'm33.unoptimised', 'm33.release', 'm33.release.unoptimised', 'm33.models']
m33_parts = []
if machine_lacks.length() > 0
  foreach name : m33_variants
    targets += {name: {'common': {'lacks': [' and '.join(machine_lacks)]}}}
  endforeach
  subdir_done()
endif

m33_dir = get_option('libdir') / 'pawl-m33'
m33_program_dir = get_option('libexecdir') / 'pawl'
m33_port_dir = meson.current_source_dir() / 'port'

m33_program = executable(
  'pawl-m33',
  'board.c',
  virtual_board_sources,
  dependencies: machine,
  override_options: machine_options,
  install: true,
  install_dir: m33_program_dir,
)
m33_parts += m33_program

install_data('port/m33.ld', 'port/models.ld', cortex_m_script, install_dir: m33_dir)
install_headers(
  'port/include/pawl_m33_calls.h',
  'port/include/pawl_port.h',
  '../include/pawl_cmsis.h',
  '../include/pawl_cmsis_arm.h',
  '../include/pawl_cmsis_registers.h',
  cortex_m_headers,
  subdir: 'pawl-m33',
)

m33_include_dirs = [m33_port_dir / 'include', source_dir / 'sim/include', source_dir / 'sim/include/cmsis']
foreach name, kind : {'m33': device_checked, 'm33.release': device_release}
  archive = 'libpawl-@0@.a'.format(name.replace('.', '-'))
  archived = custom_target(
    input: arm_compile.process(
      core_sources,
      cortex_m_sources,
      cortex_m_libc_source,
      cortex_m_host_test_source,
      sleeps_source,
      soft_drivers_source,
      files('port/cmsis.c', 'port/cmsis_vectors.c', 'port/port.c', 'port/soft_io.c'),
      extra_args: kind['flags'] + ['-I' + m33_include_dirs[0], '-I' + m33_include_dirs[1], '-I' + m33_include_dirs[2]],
      preserve_path_from: source_dir,
    ),
    output: archive,
    command: arm_archive,
    build_by_default: true,
    install: true,
    install_dir: m33_dir,
  )
  m33_parts += archived

  m33_flags = kind['flags'] + ['-DCMSIS_VECTAB_VIRTUAL=']
  m33_common = device_target + machine_target + {
    'gcc-flags': m33_flags,
    'link-flags': kind['link-flags'],
    'own-dirs': device_own_dirs + [m33_port_dir, source_dir / 'sim/include', include_dir / 'pawl-m33'],
  }
  m33_target = {
    'common': m33_common,
    'built': {
      'include-dirs': device_include_dirs + m33_include_dirs,
      'libraries': [archived.full_path()],
      'linker-scripts': [m33_port_dir / 'm33.ld', cortex_m_script],
      'emulator': [m33_program.full_path()],
    },
    'installed': {
      'include-dirs': [include_dir, include_dir / 'pawl-m33', include_dir / 'pawl-sim/cmsis'],
      'libraries': [m33_dir / archive],
      'linker-scripts': [m33_dir / 'm33.ld', m33_dir / 'sections.ld'],
      'emulator': [m33_program_dir / 'pawl-m33'],
    },
  }
  targets += {
    name: m33_target,
    name + '.unoptimised': m33_target + {
      'common': m33_common + {
        'gcc-flags': m33_flags + unoptimised_flags,
        'link-flags': kind['link-flags'] + ['-Wl,--defsym=pawl_stack_size=512K'],
      },
    },
  }
endforeach

# Models for a foreign image are linked apart, against its symbols. Their own names come first.
models_flags = device_flags + ['-fno-unwind-tables']
models_archive = custom_target(
  input: arm_compile.process(
    cortex_m_host_test_source,
    files('port/models.c'),
    extra_args: models_flags + ['-I' + m33_include_dirs[0]],
    preserve_path_from: source_dir,
  ),
  output: 'libpawl-m33-models.a',
  command: arm_archive,
  build_by_default: true,
  install: true,
  install_dir: m33_dir,
)
m33_parts += models_archive
models_link_flags = ['-Wl,--require-defined=pawl_test_setup,-z,muldefs,--no-warn-mismatch']
targets += {
  'm33.models': {
    'common': targets['m33']['common'] + {
      'gcc-flags': models_flags,
      'link-flags': device_link_flags + models_link_flags,
    },
    'built': targets['m33']['built'] + {
      'libraries': [models_archive.full_path()],
      'linker-scripts': [m33_port_dir / 'models.ld'],
    },
    'installed': targets['m33']['installed'] + {
      'libraries': [m33_dir / 'libpawl-m33-models.a'],
      'linker-scripts': [m33_dir / 'models.ld'],
    },
  },
}
