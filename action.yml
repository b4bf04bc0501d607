name: jevparity
description: Run the ADR 0020 conformance suite on a port, and gate on its report.
inputs:
  port:
    description: Bundled names, or paths of port.toml files or their folders, one a line.
    default: "."
  out:
    description: The folder for the reports.
    default: jevparity-report
  fixtures:
    description: A file or folder of your own fixtures.
    default: ""
  sdk:
    description: A release or a working copy, for a bundled driver of a real SDK.
    default: ""
  known:
    description: A file of known failures to lay over the ports.
    default: ""
  profile:
    description: Profiles to hold the ports to, one a line, beside those that port.toml names.
    default: ""
  policy:
    description: A policy file that requires ports, profiles and capabilities.
    default: ""
  commit:
    description: Insist that the SDK was tested at this commit.
    default: ""
  strict:
    description: Let SHOULD failures block too.
    default: "false"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install jevparity
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/jevparity"
        "$RUNNER_TEMP/jevparity/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Run the suite, and gate on its report
      shell: bash
      # Inputs go through the environment, so that they stay text and never become shell code.
      env:
        INPUT_PORT: ${{ inputs.port }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_FIXTURES: ${{ inputs.fixtures }}
        INPUT_SDK: ${{ inputs.sdk }}
        INPUT_KNOWN: ${{ inputs.known }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_COMMIT: ${{ inputs.commit }}
        INPUT_STRICT: ${{ inputs.strict }}
      run: bash "$GITHUB_ACTION_PATH/ci/run-and-gate.sh" "$RUNNER_TEMP/jevparity/bin/jevparity"
