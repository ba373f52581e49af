name: mcplatch
description: Block the secrets, unsafe servers and harmful hooks that a change adds to AI agents' files
branding:
  icon: lock
  color: blue

inputs:
  path:
    description: Folders or files to scan, one a line.
    default: .
  fail-on:
    description: >-
      Lowest severity that fails the step: critical, high, medium, low, info or never.
      Left empty, mcplatch.toml decides, and otherwise it is high.
    default: ""
  config:
    description: An organisation's policy file, which the repository's own mcplatch.toml can only tighten.
    default: ""
  diff-base:
    description: >-
      Only findings that are new since this commit can fail the step.
      `auto` takes it from the event, `none` counts every finding, and anything else is a branch, tag or commit.
    default: auto
  source:
    description: Also extract tools from server source code (true or false).
    default: "false"
  packages:
    description: Also read each server's npm or PyPI package, without running it (true or false).
    default: "false"
  upload-sarif:
    description: Upload the findings to code scanning (true or false). A refused upload does not fail the step.
    default: "true"
  category:
    description: The code scanning category. Give each scan of one commit its own.
    default: mcplatch
  token:
    description: Used to fetch the base commit. The upload always uses the job's own token.
    default: ${{ github.token }}

outputs:
  findings:
    description: The number of findings that are reported and not ignored.
    value: ${{ steps.scan.outputs.findings }}
  critical:
    description: The number of critical findings.
    value: ${{ steps.scan.outputs.critical }}
  high:
    description: The number of high findings.
    value: ${{ steps.scan.outputs.high }}
  tools:
    description: The number of tool definitions that were read.
    value: ${{ steps.scan.outputs.tools }}
  sarif-file:
    description: The path of the SARIF report.
    value: ${{ steps.scan.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - name: Find the base commit
      id: base
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/base.sh"
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_DIFF_BASE: ${{ inputs.diff-base }}
        INPUT_TOKEN: ${{ inputs.token }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        PUSH_BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}

    - name: Look for a release
      id: release
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" --no-build

    - name: Look for an earlier build
      if: steps.release.outputs.cache == 'true'
      continue-on-error: true
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.release.outputs.folder }}
        key: ${{ steps.release.outputs.key }}

    - name: Install mcplatch
      id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        CACHE_FOLDER: ${{ steps.release.outputs.folder }}

    - name: Keep the build
      if: steps.install.outputs.save == 'true'
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.release.outputs.folder }}
        key: ${{ steps.release.outputs.key }}

    # Each download is checked against the registry's digest when it is read, so this cache needs no trust.
    - name: Look for earlier downloads
      id: downloads
      if: inputs.packages == 'true'
      continue-on-error: true
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/mcplatch-cache
        key: mcplatch-packages
        restore-keys: mcplatch-packages-

    - name: Scan
      id: scan
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/scan.sh"
      env:
        MCPLATCH: ${{ steps.install.outputs.binary }}
        BASE: ${{ steps.base.outputs.commit }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_PACKAGES: ${{ inputs.packages }}
        INPUT_UPLOAD_SARIF: ${{ inputs.upload-sarif }}

    - name: Keep the downloads
      if: steps.scan.outputs.downloaded == 'true'
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/mcplatch-cache
        key: ${{ steps.scan.outputs.downloads-key }}

    - name: Upload to code scanning
      id: upload
      if: steps.scan.outputs.upload == 'true'
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@9b3254085494b55a0f7c4c2b3d2d52cc712ce370 # v4.39.1
      with:
        sarif_file: ${{ steps.scan.outputs.sarif-file }}
        checkout_path: ${{ steps.base.outputs.root }}
        category: ${{ inputs.category }}
        # The upload's endpoint takes no other token.
        token: ${{ github.token }}

    - name: Pass or fail
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/verdict.sh"
      env:
        EXIT_CODE: ${{ steps.scan.outputs.exit-code }}
        UPLOAD: ${{ steps.upload.outcome }}
