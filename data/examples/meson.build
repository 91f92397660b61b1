# The examples are built as a user would build them: with line tables, and through `warpline cc`.
examples = {}
if have_nvcc
  instrumented_nvcc = [nvcc]
  instrumenter = []
  if is_variable('warpline_cc')
    instrumented_nvcc = [warpline, 'cc', nvcc]
    instrumenter = warpline_cc
  endif
  example_command = instrumented_nvcc + ['-std=c++17', '-O2', '-lineinfo', '-arch=all-major']
  example_command += ['-o', '@OUTPUT@', '@INPUT@', '-ldl']
  example_header = files('example.h')
  subdir('fog')
  subdir('sliding_window')
endif
