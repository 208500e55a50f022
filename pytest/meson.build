# pytest finds a plugin by its metadata, so that is installed as pip would install it.
python = import('python').find_installation(required: false)
if python.found()
  install_subdir(
    'pytest_pawl',
    exclude_directories: '__pycache__',
    install_dir: python.get_install_dir(),
  )
  install_data(
    configure_file(
      input: 'metadata/METADATA.in',
      output: 'METADATA',
      configuration: {'version': meson.project_version()},
    ),
    'metadata/entry_points.txt',
    install_dir: python.get_install_dir() / 'pytest_pawl-@0@.dist-info'.format(meson.project_version()),
  )
endif

# Debian's pytest sees Debian's plugins, which one from a virtual environment on PATH does not.
pytest = find_program('/usr/bin/pytest', 'pytest', required: get_option('tests'), disabler: true)

test(
  'end-to-end',
  pytest,
  args: ['--quiet', '--numprocesses=auto', '-p', 'no:cacheprovider'],
  workdir: source_dir,
  env: test_environment + {'PAWL': pawl.full_path()},
  depends: [pawl, sim_library, m33_parts, get_variable('qemu_library', []), pico2_parts] + (is_disabler(panel) ? [] : [panel]),
  is_parallel: false,
  timeout: 1800,
)
