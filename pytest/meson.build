# Debian's pytest sees Debian's plugins, which one from a virtual environment on PATH does not.
pytest = find_program('/usr/bin/pytest', 'pytest', required: get_option('tests'), disabler: true)

test(
  'end-to-end',
  pytest,
  args: ['--quiet', '--numprocesses=auto', '-p', 'no:cacheprovider'],
  workdir: source_dir,
  env: test_environment + {'PAWL': pawl.full_path()},
  depends: [pawl, sim_library, get_variable('qemu_library', []), pico2_parts] + (is_disabler(panel) ? [] : [panel]),
  is_parallel: false,
  timeout: 1800,
)
