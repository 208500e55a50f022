# Set the repository variable PAWL_URL to Pawl's git URL, and PAWL_REVISION to a commit or tag.
name: firmware
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Install packages
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends \
            gcc gcc-multilib libc6-dev meson ninja-build pkg-config gcovr \
            libglib2.0-dev libyaml-dev libjansson-dev libdw-dev \
            gcc-arm-none-eabi picolibc-arm-none-eabi libunicorn-dev qemu-system-arm
      - name: Install Pawl
        env:
          PAWL_URL: ${{ vars.PAWL_URL }}
          PAWL_REVISION: ${{ vars.PAWL_REVISION }}
        run: |
          git clone -- "${PAWL_URL:?set this repository variable}" "$RUNNER_TEMP/pawl"
          cd "$RUNNER_TEMP/pawl"
          git checkout "${PAWL_REVISION:-HEAD}"
          meson setup build -Dtests=disabled --prefix "$RUNNER_TEMP/prefix"
          meson install -C build
          echo "$RUNNER_TEMP/prefix/bin" >>"$GITHUB_PATH"
      - name: Test
        run: |
          pawl run . --sanitize --junit results-sim.xml
          pawl run . --target qemu --junit results-qemu.xml
      - name: Search for races
        run: pawl explore .
      - name: Measure coverage
        run: |
          pawl run . --coverage coverage
          gcovr coverage
      - name: Build for the Pico 2
        run: pawl flash main.c --output firmware.uf2
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: firmware
          path: |
            firmware.uf2
            results-*.xml
