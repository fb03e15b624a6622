# Copy this to .github/workflows/ in the repository that holds your builder.toml. There, set
# `github` under [publish] to that repository: its releases are the state that outlives the cache.
# Set the Actions variable BUILDER_SOURCE to where builder is kept, as git+https://HOST/PATH@TAG.
# With `sealed`, set the secret BUILDER_SALT. With `verify = true`, set `verify_minutes = 200`.
name: Refresh the benchmark

on:
  # Daily, since a scheduled run can be late or dropped. Most days no release is due.
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  actions: write
  contents: write

concurrency:
  group: refresh
  cancel-in-progress: false

defaults:
  run:
    shell: bash

jobs:
  refresh:
    runs-on: ubuntu-latest
    timeout-minutes: 350
    env:
      GH_REPO: ${{ github.repository }}
    steps:
      # GitHub switches off a public repository's schedule after 60 days without activity.
      - name: Keep the schedule on
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          file=${GITHUB_WORKFLOW_REF%%@*}
          gh api --method PUT "repos/$GH_REPO/actions/workflows/${file##*/}/enable"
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
      # The runner lacks bubblewrap, and Ubuntu forbids the user namespaces that it needs.
      - name: Install the sandbox for verify
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # Without the cache, the run clones, mines and verifies afresh.
      - uses: actions/cache/restore@v4
        with:
          path: |
            saved
            ~/.cache/builder
          key: builder-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: builder-
      # Anyone's pull request can read a cache, so with a salt the store is kept encrypted.
      - name: Unpack the store and the sealed splits
        id: unpack
        env:
          GH_TOKEN: ${{ github.token }}
          BUILDER_SALT: ${{ secrets.BUILDER_SALT }}
        run: |
          unpack() { openssl enc -d -aes-256-cbc -pbkdf2 -pass env:BUILDER_SALT -in "$1" | tar -xz; }
          export BUILDER_SALT=${BUILDER_SALT:-none}
          if [ -f saved/store ]; then unpack saved/store || rm -rf output; fi
          attached='.[] | select(any(.assets[]; .name == "sealed.enc")) | .tag_name'
          gh api --paginate "repos/$GH_REPO/releases" --jq "$attached" > attached.txt
          while read -r version; do
            if [ ! -d "output/sealed/$version" ]; then
              gh release download "$version" --pattern sealed.enc --clobber
              unpack sealed.enc
            fi
          done < attached.txt
      - name: Refresh
        timeout-minutes: 320
        env:
          GITHUB_TOKEN: ${{ github.token }}
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
          BUILDER_SALT: ${{ secrets.BUILDER_SALT }}
        run: builder refresh
      # Also after a failure or a time-out, so that the next run goes on from there. The job fails
      # on every run until each sealed split is attached, encrypted, to its release.
      - name: Pack the store, and attach new sealed splits
        if: always() && steps.unpack.outcome == 'success'
        env:
          GH_TOKEN: ${{ github.token }}
          BUILDER_SALT: ${{ secrets.BUILDER_SALT }}
        run: |
          pack() { tar -cz "$@" | openssl enc -aes-256-cbc -pbkdf2 -pass env:BUILDER_SALT; }
          export BUILDER_SALT=${BUILDER_SALT:-none}
          shopt -s nullglob
          mkdir -p saved output
          pack --exclude='output/*.html' --exclude=output/items.jsonl output > saved/store
          for split in output/sealed/*; do
            if ! grep -qxF "${split##*/}" attached.txt; then
              pack "$split" > sealed.enc
              gh release upload "${split##*/}" sealed.enc
            fi
          done
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: |
            saved
            ~/.cache/builder
          key: builder-${{ github.run_id }}-${{ github.run_attempt }}
