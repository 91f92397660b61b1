# build-aux/record-samples records these on a GPU; the tests read the recordings.
diagnostics_programs = []
foreach name, libraries : {'host-cases': [], 'kernel-cases': [], 'cublas-workload': ['-lcublas']}
  diagnostics_programs += custom_target(
    name,
    input: name + '.cu',
    output: name,
    command: example_command + libraries,
    depend_files: 'cases.h',
    depends: instrumenter,
  )
endforeach
alias_target('diagnostics-programs', diagnostics_programs)

kernel_cases_cubin = custom_target(
  input: 'kernel-cases.cu',
  output: 'kernel-cases.cubin',
  command: [nvcc, '-std=c++17', '-cubin', '-arch=sm_90', '-o', '@OUTPUT@', '@INPUT@'],
  depend_files: 'cases.h',
)
