instrument_support_dep = declare_dependency(
  link_with: static_library('instrument-support', 'scopes.c', dependencies: support_dep),
  compile_args: [
    '-DWPL_NVCC="@0@"'.format(have_nvcc ? nvcc.full_path() : 'nvcc'),
    '-DWPL_CUDA_INCLUDE="@0@"'.format(have_nvcc ? cuda_root / 'include' : ''),
  ],
  dependencies: [support_dep, code_dep],
)

foreach name : ['coder-nvtx'] + (libclang_dep.found() ? ['compile', 'dependency', 'recording'] : [])
  test(
    name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: instrument_support_dep),
    suite: 'instrument',
    kwargs: test_defaults,
  )
endforeach
