if libclang_dep.found()
  benchmark(
    'instrumentation',
    executable(
      'benchmark-instrumentation',
      'overhead.c',
      c_args: '-DWPL_FOLDER="@0@"'.format(meson.current_source_dir()),
      dependencies: support_dep,
    ),
    env: test_env,
    depends: programs,
    timeout: 600,
  )
endif
