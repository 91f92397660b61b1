foreach name, options : {'window_local': [], 'window_loop': [], 'window_single': ['-DSINGLE_PRECISION']}
  examples += {
    name: custom_target(
      name,
      input: [name + '.cu', 'main.cpp'],
      output: name,
      command: example_command + options,
      depend_files: [example_header, 'sliding_window.h'],
      depends: instrumenter,
      build_by_default: true,
    ),
  }
endforeach
