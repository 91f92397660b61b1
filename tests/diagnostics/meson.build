if have_nvcc
  subdir('programs')
endif
