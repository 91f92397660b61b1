foreach name : ['fog_serial', 'fog_atomic']
  examples += {
    name: custom_target(
      name,
      input: [name + '.cu', 'main.cpp'],
      output: name,
      command: example_command,
      depend_files: [example_header, 'fog.h'],
      depends: instrumenter,
      build_by_default: true,
    ),
  }
endforeach
