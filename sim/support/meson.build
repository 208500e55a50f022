support_include = include_directories('include')
support_sources = files('process.c')
