foreach sample : samples
  configure_file(input: sample, output: sample, copy: true, install_dir: data_dir / 'samples')
endforeach
