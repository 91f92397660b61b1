foreach area : ['session', 'collector', 'instrument', 'analysis', 'diagnostics', 'formats', 'passes', 'timeline']
  subdir(area)
endforeach
