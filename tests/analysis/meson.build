foreach name, extra : {'comparison': [], 'figures': ['program.c'], 'kernels': [], 'runs': []}
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', extra, dependencies: [analysis_dep, support_dep]),
    suite: 'analysis',
    kwargs: test_defaults,
  )
endforeach
