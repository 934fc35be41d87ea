name: Packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu that the deb is for: keytar is compiled against its C library.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y libsecret-1-dev
      # PowerShell would swallow the "--".
      - shell: bash
        run: npm run package -- --installers
        env:
          STEWARD_GITHUB_CLIENT_ID: ${{ vars.STEWARD_GITHUB_CLIENT_ID }}
      - uses: actions/upload-artifact@v4
        with:
          name: steward-${{ runner.os }}-${{ runner.arch }}
          path: |
            dist/release/*.AppImage
            dist/release/*.deb
            dist/release/*.dmg
            dist/release/*.exe
          if-no-files-found: error
          compression-level: 0
