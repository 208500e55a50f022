# What an ELF file tells of its chip. The command checks a file with this, and the machine loads it.
layout_sources = files('cores.c', 'debug.c', 'layout.c', 'regions.c')
layout_include = include_directories('include')
