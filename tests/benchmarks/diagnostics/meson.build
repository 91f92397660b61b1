benchmark('diagnosing', executable('benchmark-diagnosing', 'diagnosing.c', dependencies: [diagnostics_dep, support_dep]), timeout: 600)
