foreach area : ['session', 'collector', 'instrument', 'analysis', 'diagnostics', 'graph', 'ranks', 'sampler', 'formats', 'passes', 'event-timing', 'timeline']
  subdir(area)
endforeach
