benchmark('figures', executable('benchmark-figures', 'figures.c', dependencies: [analysis_dep, support_dep]), timeout: 600)
