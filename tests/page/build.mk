TEST_SETUP += node_modules/.package-lock.json
test-needs-page: node_modules/.package-lock.json
