name: toolsearch lint
description: Check tool definitions against what model APIs refuse, and annotate the pull request.
inputs:
  paths:
    description: Catalog files or folders, one a line. Each is one catalog.
    required: true
  target:
    description: Make what these APIs refuse an error too (anthropic, chat), separated by commas.
    default: ""
  fatal:
    description: Warning codes to make errors, separated by commas, or all.
    default: ""
  sarif-file:
    description: Also write the findings to this file as SARIF, for code scanning.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install toolsearch
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/toolsearch"
        bin="$RUNNER_TEMP/toolsearch/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/toolsearch/Scripts"
        # Linting needs none of the server's or the model's libraries.
        "$bin/python" -m pip install --quiet click jiter jsonschema-rs pyyaml
        "$bin/python" -m pip install --quiet --no-deps "$GITHUB_ACTION_PATH"
        echo "TOOLSEARCH_LINT=$bin/toolsearch" >> "$GITHUB_ENV"
    - name: Lint
      shell: bash
      # Inputs reach the script as variables, so they are never read as shell code.
      env:
        PATHS: ${{ inputs.paths }}
        TARGET: ${{ inputs.target }}
        FATAL: ${{ inputs.fatal }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        arguments=(--target "$TARGET" --fatal "$FATAL" --)
        while read -r path; do
          [ -z "$path" ] || arguments+=("$path")
        done <<< "$PATHS"
        if [ -n "$SARIF_FILE" ]; then
          "$TOOLSEARCH_LINT" lint --format sarif "${arguments[@]}" > "$SARIF_FILE" || [ $? = 1 ]
        fi
        "$TOOLSEARCH_LINT" lint --format github "${arguments[@]}"
