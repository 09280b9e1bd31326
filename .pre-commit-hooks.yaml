- id: warden-doctor
  name: warden doctor
  description: Fails if a hook for an AI agent in this repository is dead.
  entry: warden doctor
  args: ["."]
  language: python
  pass_filenames: false
  # A hook also dies when its script is deleted, and pre-commit does not count deleted files.
  always_run: true
