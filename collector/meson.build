subdir('probe')
subdir('recorder')
