confine = executable('confine', 'confine.c', override_options: 'b_sanitize=none')
plugins = []
foreach n : ['0', '1']
  plugins += shared_module('plugin-' + n, 'plugin.c', c_args: '-DNUMBER=' + n, override_options: 'b_sanitize=none')
endforeach

foreach name : ['estimate', 'inference'] + (host_machine.cpu_family() == 'x86_64' ? ['lookahead', 'mappings', 'sampling'] : [])
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      c_args: '-DWPL_HAVE_LIBCLANG=@0@'.format(libclang_dep.found().to_int()),
      dependencies: [recorded_dep, recorder_dep],
    ),
    suite: 'sampler',
    kwargs: test_defaults + {'depends': [programs, confine, plugins]},
  )
endforeach
