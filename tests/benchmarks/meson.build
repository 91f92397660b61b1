foreach area : ['session', 'collector', 'instrument', 'analysis', 'formats', 'passes', 'timeline']
  if fs.exists(area / 'meson.build')
    subdir(area)
  endif
endforeach
