benchmark('writing', executable('benchmark-writing', 'writing.c', dependencies: support_dep), timeout: 1800)
