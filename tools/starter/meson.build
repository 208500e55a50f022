# What `pawl new` copies. It looks beside itself, or else in the installation.
foreach name : ['README.md', 'gitignore', 'lamp.yaml', 'main.c', 'workflow.yml', '../scenario.schema.json']
  configure_file(input: name, output: '@PLAINNAME@', copy: true, install_dir: data_dir / 'starter')
endforeach
