foreach name, options : {'window_local': [], 'window_loop': [], 'window_single': ['-DSINGLE_PRECISION']}
  main = custom_target(
    input: 'main.cpp',
    output: name + '_main.o',
    command: example_main_command + options,
    depend_files: [example_header, 'sliding_window.h'],
  )
  examples += {
    name: custom_target(
      name,
      input: [name + '.cu', main],
      output: name,
      command: example_command,
      depend_files: 'sliding_window.h',
      depends: instrumenter,
      build_by_default: get_option('tests'),
    ),
  }
endforeach
