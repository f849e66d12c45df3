# Both hooks read the `files` of memlayout.toml, or else the whole folder, and not only the changed files:
# a program's files are decided together.
- id: memlayout-check
  name: memlayout analyze --check
  description: Fail if a memref layout cannot be normalized, unless its cause is ignored or in the baseline
  entry: memlayout analyze --project --check --format concise
  language: python
  files: (\.mlir|memlayout\.toml)$
  pass_filenames: false
- id: memlayout-rewrite-check
  name: memlayout rewrite --check
  description: Fail if a memref layout that can be normalized is still there
  entry: memlayout rewrite --project --check
  language: python
  files: (\.mlir|memlayout\.toml)$
  pass_filenames: false
