# `language: python` builds through pyproject.toml, which obeys Cargo.lock. `language: rust` would not.
- id: mcplatch
  name: mcplatch
  description: Stop a commit that adds a secret, an unsafe server or hook, or a planted order to an agent's files.
  entry: mcplatch scan --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: mcplatch-all
  name: mcplatch (whole repository)
  description: Scan every agent file, old findings included.
  entry: mcplatch scan
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
