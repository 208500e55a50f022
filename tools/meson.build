tool_dependencies = [
  dependency('glib-2.0', version: '>= 2.68'),
  dependency('yaml-0.1'),
  dependency('jansson', version: '>= 2.11'),
  dependency('libdw'),
  dependency('libelf'),
  pico2_host,
]
tool_args = [
  '-D_GNU_SOURCE',
  '-DPAWL_VERSION="@0@"'.format(meson.project_version()),
  '-DPAWL_DATA_DIR="@0@"'.format(data_dir),
]

tool_library = static_library(
  'pawl-tool',
  wire_source,
  'pawl/board_lock.c',
  'pawl/bounds.c',
  'pawl/build.c',
  'pawl/collect.c',
  'pawl/commands.c',
  'pawl/crew.c',
  'pawl/device.c',
  'pawl/display.c',
  'pawl/document.c',
  'pawl/drive.c',
  'pawl/examples.c',
  'pawl/explore/commands.c',
  'pawl/explore/explorer.c',
  'pawl/explore/finding.c',
  'pawl/explore/job.c',
  'pawl/explore/migration.c',
  'pawl/explore/operands.c',
  'pawl/explore/plain_run.c',
  'pawl/explore/plot.c',
  'pawl/explore/replay.c',
  'pawl/explore/report.c',
  'pawl/explore/search.c',
  'pawl/explore/settings.c',
  'pawl/explore/story.c',
  'pawl/explore/token.c',
  'pawl/explore/types.c',
  'pawl/explore/variables.c',
  'pawl/flash.c',
  'pawl/freshness.c',
  'pawl/image.c',
  'pawl/installation.c',
  'pawl/instruments.c',
  'pawl/judge.c',
  'pawl/lanes.c',
  'pawl/launch.c',
  'pawl/list.c',
  'pawl/locals.c',
  'pawl/metering.c',
  'pawl/mismatch.c',
  'pawl/new.c',
  'pawl/options.c',
  'pawl/output.c',
  'pawl/panel_command.c',
  'pawl/pin_steps.c',
  'pawl/post_mortem.c',
  'pawl/quantity.c',
  'pawl/report_json.c',
  'pawl/report_junit.c',
  'pawl/result.c',
  'pawl/run.c',
  'pawl/scenario.c',
  'pawl/script.c',
  'pawl/serial_log.c',
  'pawl/session.c',
  'pawl/steps.c',
  'pawl/target.c',
  'pawl/text.c',
  'pawl/timeline.c',
  'pawl/trace/chrome.c',
  'pawl/trace/trace.c',
  'pawl/trace/vcd.c',
  'pawl/workshop.c',
  'pawl/yaml_tree.c',
  c_args: tool_args,
  include_directories: core_include,
  dependencies: tool_dependencies,
)
tool = declare_dependency(
  link_with: tool_library,
  compile_args: tool_args,
  include_directories: [core_include, include_directories('pawl')],
  dependencies: tool_dependencies,
)

pawl = executable('pawl', 'pawl/main.c', dependencies: tool, install: true)

# The window is a program of its own, so that no other command pays for loading SDL.
panel_dependencies = [
  dependency('sdl2', version: '>= 2.0.22', required: get_option('panel'), disabler: true),
  dependency('SDL2_ttf', version: '>= 2.0.18', required: get_option('panel'), disabler: true),
  dependency('fontconfig', required: get_option('panel'), disabler: true),
  cc.find_library('m'),
]

panel = executable(
  'pawl-panel',
  'pawl/panel/actions.c',
  'pawl/panel/board.c',
  'pawl/panel/canvas.c',
  'pawl/panel/checkpoints.c',
  'pawl/panel/events.c',
  'pawl/panel/fonts.c',
  'pawl/panel/history.c',
  'pawl/panel/inputs.c',
  'pawl/panel/layout.c',
  'pawl/panel/loop.c',
  'pawl/panel/main.c',
  'pawl/panel/pace.c',
  'pawl/panel/probes.c',
  'pawl/panel/record.c',
  'pawl/panel/record_head.c',
  'pawl/panel/rig.c',
  'pawl/panel/snapshot.c',
  'pawl/panel/source.c',
  'pawl/panel/view_bar.c',
  'pawl/panel/view_board.c',
  'pawl/panel/view_race.c',
  'pawl/panel/view_state.c',
  'pawl/panel/view_timeline.c',
  'pawl/panel/viewport.c',
  'pawl/panel/widgets.c',
  'pawl/panel/yaml_writer.c',
  dependencies: [tool, panel_dependencies],
  install: true,
)

subdir('starter')
install_data('scenario.schema.json', install_dir: data_dir)
install_data('pawl.gdb', install_dir: data_dir)
every_target = {
  'built': {'debugger-scripts': [meson.current_source_dir() / 'pawl.gdb']},
  'installed': {'debugger-scripts': [data_dir / 'pawl.gdb']},
}

# `pawl` reads the targets.ini beside it, or else the installed one.
foreach layout, output : {'built': 'targets.ini', 'installed': 'installed.ini'}
  lines = []
  foreach name, description : targets
    lines += '[@0@]'.format(name)
    foreach key, list : description['common'] + description.get(layout, {}) + every_target[layout]
      lines += '@0@=@1@'.format(key, ';'.join(list))
    endforeach
  endforeach
  written = configure_file(
    input: 'targets.ini.in',
    output: output,
    configuration: {'targets': '\n'.join(lines)},
  )
  if layout == 'installed'
    install_data(written, rename: 'targets.ini', install_dir: data_dir)
  endif
endforeach
