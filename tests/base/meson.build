test('base', executable('test-base', 'test-base.c', dependencies: support_dep), suite: 'base', kwargs: test_defaults)
