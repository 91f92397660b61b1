foreach area : ['session', 'collector', 'instrument', 'analysis', 'diagnostics', 'formats', 'passes', 'timeline']
  if fs.exists(area / 'meson.build')
    subdir(area)
  endif
endforeach
