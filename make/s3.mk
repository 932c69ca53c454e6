.PHONY: test-s3

# Installs SeaweedFS from conda-forge.
test-s3: $(ENV)
	$(BIN)/pytest -q tests/s3
