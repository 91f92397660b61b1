cli_sources = files('command.c', 'main.c')
command_list = ''
foreach command : ['record', 'report', 'time', 'cc', 'source', 'import', 'export', 'compare', 'sql', 'recover', 'doctor']
  if fs.exists(command + '.c')
    cli_sources += files(command + '.c')
    command_list += ' X(@0@)'.format(command)
  endif
endforeach
cli_sources += files('record-attached.c', 'record-summary.c')
foreach shared : ['output.c', 'presentation.c', 'selection.c', 'launch-options.c']
  if fs.exists(shared)
    cli_sources += files(shared)
  endif
endforeach
cli_sources += configure_file(output: 'commands.h', configuration: {'WPL_COMMANDS(X)': command_list})

cli_deps = [session_dep, doctor_dep, remote_dep]
foreach layer : ['code_dep', 'analysis_dep', 'diagnostics_dep', 'formats_dep', 'report_dep', 'recorder_dep']
  cli_deps += get_variable(layer, [])
endforeach
cli_main_dep = declare_dependency(sources: cli_sources, include_directories: '.', dependencies: cli_deps)
