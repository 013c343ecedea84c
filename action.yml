name: leakproof
description: Find train/test leakage in C++ machine-learning code, and annotate the pull request
branding:
  icon: droplet
  color: blue

inputs:
  command:
    description: check, or confirm to run the program as well
    default: check
  args:
    description: Further arguments, such as "-p build --require-pipeline". Quotes group words.
    default: ""
  sarif-file:
    description: Where to write a SARIF report for code scanning
    default: ""
  working-directory:
    description: The folder to run in
    default: .

outputs:
  exit-code:
    description: 0 when clean, 1 for a finding, 2 when the job could not be done
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: find
      name: Look for an installed leakproof
      shell: bash
      run: |
        if ! command -v leakproof; then
          cd "$GITHUB_ACTION_PATH"
          sources=$(find CMakeLists.txt cmake checks runtime tool -type f -exec sha256sum {} + | sort | sha256sum)
          echo "build=${sources%% *}" >>"$GITHUB_OUTPUT"
        fi

    - name: Restore the compiler's cache
      id: cache
      if: steps.find.outputs.build
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/leakproof-ccache
        key: leakproof-${{ runner.arch }}-${{ steps.find.outputs.build }}

    - name: Build leakproof
      if: steps.find.outputs.build
      shell: bash
      env:
        CCACHE_DIR: ${{ runner.temp }}/leakproof-ccache
      run: |
        if ! command -v ccache; then
          sudo=$(command -v sudo || echo env)
          "$sudo" apt-get -qq update && "$sudo" apt-get -qq install --yes ccache
        fi
        "$GITHUB_ACTION_PATH/dev" build
        echo "$GITHUB_ACTION_PATH/build/bin" >>"$GITHUB_PATH"

    # Saved now, since a finding fails the job and a failed job saves nothing.
    - name: Save the compiler's cache
      if: steps.find.outputs.build && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/leakproof-ccache
        key: leakproof-${{ runner.arch }}-${{ steps.find.outputs.build }}

    - id: run
      name: Run leakproof
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LEAKPROOF_COMMAND: ${{ inputs.command }}
        LEAKPROOF_ARGS: ${{ inputs.args }}
        LEAKPROOF_SARIF: ${{ inputs.sarif-file }}
      run: |
        "$GITHUB_ACTION_PATH/tool/integrations/github-action"
