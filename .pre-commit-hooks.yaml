# One run for all files, since each is read with the rest of its program. Verbose, since a pass that
# found no pipeline has checked nothing.
- id: leakproof
  name: leakproof
  description: Find train/test leakage, with the leakproof that is installed
  entry: tool/integrations/pre-commit installed
  language: script
  files: &sources '(?i)\.(c|cc|cp|cpp|cxx|c\+\+|cu|cuh|cppm|ccm|cxxm|c\+\+m|ixx|mpp|h|hh|hpp|hxx|h\+\+|tpp|ipp|inl|tcc|txx)$'
  require_serial: true
  verbose: true

- id: leakproof-build
  name: leakproof
  description: Find train/test leakage, with a leakproof that is built on first use
  entry: tool/integrations/pre-commit build
  language: script
  files: *sources
  require_serial: true
  verbose: true
