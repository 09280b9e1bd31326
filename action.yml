name: warden doctor
description: Fails if a hook for an AI agent in this repository, plugin or marketplace is dead.
branding:
  icon: shield
  color: green
inputs:
  path:
    description: The folder to check.
    default: .
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        update-environment: false
    - shell: bash
      # As variables, so that a path stays text.
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        FOLDER: ${{ inputs.path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/warden"
        "$RUNNER_TEMP/warden/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        "$RUNNER_TEMP/warden/bin/warden" doctor -- "$FOLDER"
