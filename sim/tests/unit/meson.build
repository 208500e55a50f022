program = executable(
  'search',
  'search.c',
  'toy.c',
  search_sources,
  c_args: '-D_GNU_SOURCE',
  include_directories: search_include,
  dependencies: [unit, dependency('glib-2.0')],
)
test('search', program, suite: 'unit', env: test_environment, timeout: 120)
