limits_subject = []
long_subject = []
if have_cuda
  limits_subject = executable(
    'limits-subject',
    'limits-subject.c',
    include_directories: public_includes,
    dependencies: [cuda_headers_dep, dependency('dl'), dependency('threads')],
    export_dynamic: true,
  )
  long_subject = executable(
    'long-subject',
    'long-subject.c',
    include_directories: ['..', project_includes, public_includes],
    dependencies: [cuda_headers_dep, gio_dep, dependency('dl')],
    link_with: [fake_cupti, collector_library],
  )
endif

test(
  'limits',
  executable('test-limits', 'test-limits.c', dependencies: recorded_dep),
  suite: 'record',
  kwargs: test_defaults + {'depends': [warpline, probe, limits_subject]},
)
test(
  'keep-last',
  executable('test-keep-last', 'test-keep-last.c', dependencies: [recorded_dep, code_dep]),
  suite: 'record',
  kwargs: test_defaults + {'depends': [warpline, probe, timer, subjects, long_subject]},
)
if have_cuda
  benchmark(
    'keep-last-soak',
    find_program('../benchmarks/record/keep-last.py'),
    args: [warpline, '100', long_subject, 'flood', '12'],
    depends: programs,
    suite: 'record',
    timeout: 120,
  )
endif

test(
  'graph-samples',
  executable('test-graph-samples', 'test-graph-samples.c', dependencies: recorder_dep),
  suite: 'record',
  kwargs: test_defaults,
)
test(
  'spool-file',
  executable('test-spool-file', 'test-spool-file.c', dependencies: [recorder_dep, support_dep]),
  suite: 'record',
  kwargs: test_defaults,
)
