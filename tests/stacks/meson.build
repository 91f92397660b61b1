if have_cuda
  stacks_settings = {'include_directories': '..', 'dependencies': subject_deps}
  stacks_driver = shared_library('driver', 'driver.c', c_args: '-g', link_with: fake_cupti, kwargs: stacks_settings)
  stacks_subjects = [
    executable(
      'native-subject',
      'native-subject.c',
      c_args: ['-g', '-O2', '-fomit-frame-pointer'],
      link_with: stacks_driver,
      kwargs: stacks_settings,
    ),
    executable(
      'kernels-subject',
      'kernels-subject.c',
      c_args: '-g',
      include_directories: '..',
      dependencies: [subject_deps, gio_dep],
      link_with: [stacks_driver, fake_cupti],
      export_dynamic: true,
    ),
  ]
  foreach n : ['0', '1']
    stacks_subjects += [
      shared_library('plugin-' + n, 'plugin.c', c_args: ['-g', '-DFIRST=' + n], link_with: stacks_driver, kwargs: stacks_settings),
      shared_library('torch-' + n, 'torch.c', c_args: '-DINTRUSIVE=' + n, link_args: '-Wl,-soname,libtorch_cpu.so', kwargs: stacks_settings),
    ]
    if have_nvcc
      stacks_subjects += custom_target(
        input: 'namesakes.cu',
        output: 'namesakes-@0@.cubin'.format(n),
        command: [nvcc, '-cubin', '-arch=sm_90', '-lineinfo', '-DFIRST=' + n, '-o', '@OUTPUT@', '@INPUT@'],
      )
    endif
  endforeach
  test(
    'call-stacks',
    executable('test-call-stacks', 'test-call-stacks.c', dependencies: [recorded_dep, code_dep]),
    suite: 'stacks',
    kwargs: test_defaults + {'depends': [warpline, probe, confine, stacks_subjects]},
  )
endif
