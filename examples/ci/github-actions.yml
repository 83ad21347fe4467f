# Save as .github/workflows/locks.yml, with lockprof-gate in ci/.
# The repository variable LOCKPROF_DEB_URL says where you keep the package that `make deb` built.
name: Locks
on: [push, pull_request]

permissions:
  contents: read

jobs:
  locks:
    runs-on: ubuntu-latest
    container: buildpack-deps:bookworm
    steps:
      - uses: actions/checkout@v4

      - name: Install lockprof
        env:
          LOCKPROF_DEB_URL: ${{ vars.LOCKPROF_DEB_URL }}
        run: |
          curl --fail --location --output /tmp/lockprof.deb "$LOCKPROF_DEB_URL"
          apt-get update
          apt-get install --yes /tmp/lockprof.deb

      - name: Build
        run: make

      # The verdict also appears on the job's summary page.
      - name: Check for blocking calls under locks
        run: ci/lockprof-gate ./perf-test

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: lockprof-reports
          path: lockprof-reports/*.*
