code_deps = [
  session_dep,
  dependency('libdw'),
  dependency('libelf'),
  dependency('libzstd'),
  dependency('liblz4'),
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
]
code_sources = files('names.c')
if fs.exists('coder-nvtx.c')
  code_sources += files('coder-nvtx.c')
endif
code_dep = declare_dependency(
  link_with: static_library('code', code_sources, dependencies: code_deps),
  dependencies: code_deps,
)
