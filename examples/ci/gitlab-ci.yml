# Add to .gitlab-ci.yml, with lockprof-gate in ci/.
# The CI/CD variable LOCKPROF_DEB_URL says where you keep the package that `make deb` built.
locks:
  image: buildpack-deps:bookworm
  before_script:
    - curl --fail --location --output /tmp/lockprof.deb "$LOCKPROF_DEB_URL"
    - apt-get update
    - apt-get install --yes /tmp/lockprof.deb
  script:
    - make
    - ci/lockprof-gate ./perf-test
  artifacts:
    when: always
    expose_as: Lock profile
    paths:
      - lockprof-reports/report.html
      - lockprof-reports/report.json
      - lockprof-reports/summary.md
    reports:
      junit: lockprof-reports/junit.xml
