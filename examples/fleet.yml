# Scans every repository in repositories.txt once a week, in shards, and joins them into one report.
# Copy it to .github/workflows/ in a private repository: its reports say where your secrets are.
name: mcplatch fleet

on:
  schedule:
    - cron: "23 4 * * 1"
  workflow_dispatch:

permissions: {}

concurrency:
  group: mcplatch-fleet

jobs:
  build:
    name: Build mcplatch
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - name: Build it once, so that every shard runs the same version
        env:
          # Placeholders: name the repository that holds your copy of mcplatch, and a full commit id in it.
          SOURCE: https://github.com/OWNER/mcplatch
          COMMIT: COMMIT
        run: cargo install --locked --git "$SOURCE" --rev "$COMMIT" --root . mcplatch
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: mcplatch
          path: bin/mcplatch
          retention-days: 1

  scan:
    name: Scan shard ${{ matrix.shard }}
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read # for repositories.txt
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4] # 1 to N; nothing else has to change with N
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: mcplatch
      - name: Scan
        env:
          # A token that can read the contents of the listed repositories. Public ones need none.
          GH_TOKEN: ${{ secrets.FLEET_READ_TOKEN }}
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          if [ -n "$GH_TOKEN" ]; then gh auth setup-git; fi
          chmod +x mcplatch
          # The verdict is the merge's to give. A shard fails only if it wrote no report.
          ./mcplatch fleet repositories.txt --shard "$SHARD/$SHARDS" \
            --json "out/shard-$SHARD.json" --sarif-dir out/sarif || test -s "out/shard-$SHARD.json"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: shard-${{ matrix.shard }}
          path: out
          retention-days: 1
          overwrite: true

  merge:
    name: Merge the shards
    needs: [build, scan]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read # for the last run's report
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true
      - name: Fetch this branch's last report, if there is one
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          # A fork's pull request can upload an artifact of the same name, so only this repository's own runs count.
          run=$(gh api "repos/$GH_REPO/actions/artifacts?name=fleet-report&per_page=100" --jq '
            [.artifacts[] | select(.expired | not) | .workflow_run
              | select(.head_repository_id == .repository_id and .head_branch == env.GITHUB_REF_NAME)
              | .id | select(tostring != env.GITHUB_RUN_ID)] | max // empty')
          if [ -n "$run" ]; then gh run download "$run" --name fleet-report --dir last; fi
      - name: Merge, and fail on a new finding, an unread repository or a missing shard
        run: |
          chmod +x mcplatch
          if [ -f last/fleet.json ]; then set -- --baseline last/fleet.json; fi
          ./mcplatch merge shard-*.json "$@" --json fleet.json --html fleet.html --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() && hashFiles('fleet.json') != '' }}
        with:
          name: fleet-report
          path: |
            fleet.json
            fleet.html
            sarif
          overwrite: true
