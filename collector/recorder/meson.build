# The window needs only this part.
record_status_dep = declare_dependency(
  link_with: static_library('record-status', 'status.c', dependencies: base_dep),
  dependencies: base_dep,
)

recorder_sources = files(
  '../spool/folder.c',
  '../spool/reader.c',
  'call-sites.c',
  'code-links.c',
  'convert.c',
  'decode-cuda.c',
  'decode-nvtx.c',
  'decode-process.c',
  'decoders.c',
  'devices.c',
  'ending.c',
  'image.c',
  'job.c',
  'passes/gpu-samples.c',
  'passes/kernel-plan.c',
  'passes/line-samples.c',
  'passes/passes.c',
  'program.c',
  'recorder.c',
  'scopes.c',
)
recorder_deps = [record_status_dep, session_dep, code_dep, dependency('dl')]
recorder_dep = declare_dependency(
  link_with: static_library(
    'recorder',
    recorder_sources,
    include_directories: '../include',
    dependencies: recorder_deps,
  ),
  dependencies: recorder_deps,
)
