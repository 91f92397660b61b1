test('base', executable('test-base', 'test-base.c', dependencies: base_dep), suite: 'base', kwargs: test_defaults)
