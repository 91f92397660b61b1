foreach area : ['session', 'collector', 'instrument', 'analysis', 'diagnostics', 'formats', 'passes', 'event-timing', 'timeline']
  subdir(area)
endforeach
