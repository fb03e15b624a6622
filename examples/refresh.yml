# Copy this to .github/workflows/ in the repository that holds your builder.toml. There, set
# `github` under [publish] to that repository: its releases are the state that outlives the cache.
# Set the Actions variable BUILDER_SOURCE to where builder is kept, as git+https://HOST/PATH@TAG.
name: Refresh the benchmark

on:
  # Daily, since a scheduled run can be late or dropped. Most days no release is due.
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: write

concurrency:
  group: refresh
  cancel-in-progress: false

jobs:
  refresh:
    runs-on: ubuntu-latest
    timeout-minutes: 350
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install builder
        env:
          SOURCE: ${{ vars.BUILDER_SOURCE }}
        run: pip install "defect-builder[hub] @ ${SOURCE:?Set the variable BUILDER_SOURCE}"
      # The cache only saves time: without it, the run clones and mines afresh.
      - uses: actions/cache/restore@v4
        with:
          path: |
            output/facts.sqlite*
            ~/.cache/builder
          key: builder-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: builder-
      - name: Refresh
        timeout-minutes: 320
        env:
          GITHUB_TOKEN: ${{ github.token }}
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
        run: builder refresh
      # Also after a failure or a time-out, so that the next run goes on from there.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: |
            output/facts.sqlite*
            ~/.cache/builder
          key: builder-${{ github.run_id }}-${{ github.run_attempt }}
