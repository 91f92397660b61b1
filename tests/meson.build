# G_TEST_SRCDIR and G_TEST_BUILDDIR are the two `tests` folders, for g_test_build_filename.
test_env = {
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'WARPLINE_PROGRAM_DIR': meson.project_build_root(),
  'G_DEBUG': 'gc-friendly',
  # libclang gives its threads a signal stack of its own, which AddressSanitizer would try to unmap.
  'ASAN_OPTIONS': 'use_sigaltstack=0',
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
  'LC_ALL': 'C.UTF-8',
}
test_defaults = {'protocol': 'tap', 'env': test_env, 'depends': programs, 'timeout': 600}

foreach folder : [
  'support',
  'base',
  'session',
  'code',
  'instrument',
  'analysis',
  'ranks',
  'memory',
  'graph',
  'diagnostics',
  'scene',
  'formats',
  'collector',
  'record',
  'sampler',
  'stacks',
  'remote',
  'doctor',
  'i18n',
  'gui',
  'gpu',
  'fuzz',
  'packaging',
  'benchmarks',
]
  subdir(folder)
endforeach
