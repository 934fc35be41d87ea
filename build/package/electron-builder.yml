# `npm run package` stages dist/package, and then runs electron-builder on this file.
appId: local.steward.app
productName: Steward
copyright: Steward
artifactName: ${name}-${version}-${arch}.${ext}
icon: assets/icons/app.png
directories:
  app: dist/package/app
  output: dist/release
publish: null

# The model and the command line run on plain Node, which cannot read an asar, and Copilot's runtime cannot be
# started from one. So the packages lie beside it, where the code inside it finds them too.
beforeBuild: build/package/leave-modules.mjs
extraResources:
  - from: dist/package/resources
    to: .
  # electron-builder skips a folder of this name unless it is named.
  - from: dist/package/resources/node_modules
    to: node_modules
electronLanguages: [en-US, en]

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  onlyLoadAppFromAsar: true
  # Electron enforces this on macOS and Windows.
  enableEmbeddedAsarIntegrityValidation: true
  grantFileProtocolExtraPrivileges: false
  # Apple silicon does not run a binary whose signature the fuses have broken.
  resetAdHocDarwinSignature: true

linux:
  target: [AppImage, deb]
  # `steward` is the command line.
  executableName: steward-desktop
  syncDesktopName: true
  category: System;Monitor
  maintainer: Steward <steward@example.invalid>
  synopsis: Desktop companion for a NAS or homelab
appImage:
  # The default is --no-sandbox, even where the sandbox would work.
  executableArgs: []
deb:
  packageCategory: admin
  afterInstall: build/package/linux/postinst
  afterRemove: build/package/linux/postrm
  depends:
    - libasound2t64 | libasound2
    - libc6 (>= 2.34)
    - libgbm1
    - libgtk-3-0t64 | libgtk-3-0
    - libnotify4
    - libnss3
    - libsecret-1-0
    - libstdc++6
    - libxss1
    - libxtst6
    - xdg-utils
  recommends:
    - bubblewrap
    - gnome-keyring | kwalletmanager
    - libvulkan1

mac:
  target: dmg
  category: public.app-category.utilities
  extendInfo:
    NSLocalNetworkUsageDescription: Steward connects to the servers that you add.

win:
  target: nsis
nsis:
  oneClick: false
  allowToChangeInstallationDirectory: true
