foreach name : ['base', 'draft', 'job', 'secrets']
  test(
    name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: support_dep),
    suite: 'base',
    kwargs: test_defaults,
  )
endforeach
