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
