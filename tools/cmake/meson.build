foreach name : ['pawl-config.cmake', 'pawl-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'data_dir': data_dir,
      'bin_dir': get_option('bindir'),
      'version': meson.project_version(),
    },
    install_dir: data_dir / 'cmake',
  )
endforeach
install_data('pawl.cmake', 'guest.cmake', 'tools.cmake', install_dir: data_dir / 'cmake')

# A guest is compiled with its host's flags, so it comes as source.
foreach folder : [
  'core/include',
  'core/src',
  'core/cortex_m/include',
  'core/cortex_m/libc',
  'core/cortex_m/port',
  'core/cortex_m/template',
  'hal_rp2350/sdk',
]
  install_subdir(source_dir / folder, strip_directory: true, install_dir: data_dir / 'source' / folder)
endforeach
