tool_dependencies = [
  dependency('glib-2.0', version: '>= 2.68'),
  dependency('yaml-0.1'),
  dependency('jansson', version: '>= 2.11'),
  dependency('libdw'),
  dependency('libelf'),
  cc.find_library('dl'),
  pico2_host,
]
tool_include = [core_include, search_include, layout_include, include_directories('pawl')]
tool_args = [
  '-D_GNU_SOURCE',
  '-DPAWL_VERSION="@0@"'.format(meson.project_version()),
  '-DPAWL_DATA_DIR="@0@"'.format(data_dir),
]

tool_library = static_library(
  'pawl-tool',
  layout_sources,
  wire_source,
  part_sources,
  io_words_source,
  'pawl/base/cflags.c',
  'pawl/base/installation.c',
  'pawl/base/output.c',
  'pawl/base/program.c',
  'pawl/base/quantity.c',
  'pawl/base/text.c',
  'pawl/build/build.c',
  'pawl/build/build_cache.c',
  'pawl/build/hint.c',
  'pawl/build/ninja_file.c',
  'pawl/build/part_library.c',
  'pawl/cli/commands.c',
  'pawl/cli/drive.c',
  'pawl/cli/examples.c',
  'pawl/cli/explore.c',
  'pawl/cli/flash.c',
  'pawl/cli/list.c',
  'pawl/cli/new.c',
  'pawl/cli/options.c',
  'pawl/cli/panel.c',
  'pawl/cli/run.c',
  'pawl/cli/schema.c',
  'pawl/cli/targets.c',
  'pawl/debuginfo/foreign.c',
  'pawl/debuginfo/image.c',
  'pawl/debuginfo/locals.c',
  'pawl/debuginfo/operands.c',
  'pawl/debuginfo/types.c',
  'pawl/debuginfo/variables.c',
  'pawl/explore/bounds.c',
  'pawl/explore/coverage.c',
  'pawl/explore/explorer.c',
  'pawl/explore/finding.c',
  'pawl/explore/hints.c',
  'pawl/explore/job.c',
  'pawl/explore/migration.c',
  'pawl/explore/replay.c',
  'pawl/explore/report.c',
  'pawl/explore/search.c',
  'pawl/explore/story.c',
  'pawl/explore/story_filter.c',
  'pawl/explore/token.c',
  'pawl/explore/triples.c',
  'pawl/report/display.c',
  'pawl/report/lanes.c',
  'pawl/report/measures.c',
  'pawl/report/mismatch.c',
  'pawl/report/post_mortem.c',
  'pawl/report/report_json.c',
  'pawl/report/report_junit.c',
  'pawl/report/result.c',
  'pawl/report/timeline.c',
  'pawl/report/trace/chrome.c',
  'pawl/report/trace/trace.c',
  'pawl/report/trace/vcd.c',
  'pawl/report/traffic.c',
  'pawl/run/instruments.c',
  'pawl/run/judge.c',
  'pawl/run/metering.c',
  'pawl/run/plain_run.c',
  'pawl/run/worker_pool.c',
  'pawl/scenario/chip_keys.c',
  'pawl/scenario/collect.c',
  'pawl/scenario/control.c',
  'pawl/scenario/document.c',
  'pawl/scenario/input_steps.c',
  'pawl/scenario/limit.c',
  'pawl/scenario/part.c',
  'pawl/scenario/part_clashes.c',
  'pawl/scenario/part_keys.c',
  'pawl/scenario/part_reader.c',
  'pawl/scenario/part_steps.c',
  'pawl/scenario/pin_steps.c',
  'pawl/scenario/pin_values.c',
  'pawl/scenario/reset_steps.c',
  'pawl/scenario/scenario.c',
  'pawl/scenario/schema.c',
  'pawl/scenario/script.c',
  'pawl/scenario/search_settings.c',
  'pawl/scenario/serial_steps.c',
  'pawl/scenario/sources.c',
  'pawl/scenario/step_reader.c',
  'pawl/scenario/steps.c',
  'pawl/scenario/task_steps.c',
  'pawl/scenario/value_type.c',
  'pawl/scenario/yaml_tree.c',
  'pawl/session/device.c',
  'pawl/session/launch.c',
  'pawl/session/serial_log.c',
  'pawl/session/session.c',
  'pawl/target/board_lock.c',
  'pawl/target/declarations.c',
  'pawl/target/freshness.c',
  'pawl/target/target.c',
  c_args: tool_args,
  include_directories: tool_include,
  dependencies: tool_dependencies,
)
tool = declare_dependency(
  link_with: tool_library,
  compile_args: tool_args,
  include_directories: tool_include,
  dependencies: tool_dependencies,
)

pawl = executable('pawl', 'pawl/cli/main.c', dependencies: tool, install: true)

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
  'pawl/panel/record_parts.c',
  'pawl/panel/seekable_run.c',
  'pawl/panel/snapshot.c',
  'pawl/panel/source.c',
  'pawl/panel/view_bar.c',
  'pawl/panel/view_board.c',
  'pawl/panel/view_parts.c',
  'pawl/panel/view_race.c',
  'pawl/panel/view_state.c',
  'pawl/panel/view_timeline.c',
  'pawl/panel/viewport.c',
  'pawl/panel/widgets.c',
  'pawl/panel/yaml_writer.c',
  # Or most of the time to compile a file would go to the vector instructions that SDL.h declares.
  c_args: ['-DSDL_DISABLE_IMMINTRIN_H', '-DSDL_DISABLE_ARM_NEON_H'],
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

# No scenario may ask for a search on a real board, even where Pawl cannot build for that board.
targets += {'pico2': targets['pico2'] + {'common': targets['pico2']['common'] + {'is-board': ['true']}}}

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
  else
    built_targets = written
  endif
endforeach
