main = custom_target(input: 'main.cpp', output: 'main.o', command: example_main_command, depend_files: [example_header, 'fog.h'])
foreach name : ['fog_serial', 'fog_atomic']
  examples += {
    name: custom_target(
      name,
      input: [name + '.cu', main],
      output: name,
      command: example_command,
      depend_files: 'fog.h',
      depends: instrumenter,
      build_by_default: get_option('tests'),
    ),
  }
endforeach
