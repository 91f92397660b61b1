test(
  'doctor',
  executable('test-doctor', 'test-doctor.c', dependencies: [recorded_dep, yajl_dep]),
  suite: 'doctor',
  kwargs: test_defaults + {'depends': programs + shared_library('stand-in', 'stand-in.c')},
)
