# Runs the runner's own tests on the systems that .ci/run can only link for or emulate, and builds their archives.
name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # On Windows, CMake's default generator is Visual Studio, with MSVC.
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        # A login shell activates the environment.
        shell: bash -leo pipefail {0}
    steps:
      - uses: actions/checkout@v7
      - name: Install CMake 4.4, and GCC 16 on Linux
        uses: mamba-org/setup-micromamba@v3
        with:
          environment-name: toolchain
          create-args: cmake=4.4 ${{ runner.os == 'Linux' && 'gxx=16' || '' }}
          condarc: 'channels: [conda-forge]'
      # No library is installed first, so the pinned releases are downloaded and checked too. The archive must
      # not need MSVC's runtime DLLs.
      - name: Configure
        run: >
          cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCLISCRIPT_QUICK_TESTS=ON
          -DCMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded
      - name: Build
        run: cmake --build build --config Release --parallel 3
      - name: Test
        run: ctest --test-dir build -C Release --parallel 3 --output-on-failure --no-tests=error
      - name: Pack the archive
        run: cpack --config build/CPackConfig.cmake -C Release -G TGZ -B build/archive
      - uses: actions/upload-artifact@v7
        with:
          name: CliScriptTests-${{ runner.os }}-${{ runner.arch }}
          path: build/archive/*.tar.gz*
          if-no-files-found: error
      - name: Install
        run: cmake --install build --config Release --prefix "$RUNNER_TEMP/installed"
      # The starter's program is for POSIX systems.
      - name: Test the starter against the install
        if: runner.os != 'Windows'
        run: |
          cmake -S templates/starter -B build/starter -DCMAKE_PREFIX_PATH="$RUNNER_TEMP/installed"
          cmake --build build/starter --config Release
          ctest --test-dir build/starter -C Release --output-on-failure --no-tests=error
