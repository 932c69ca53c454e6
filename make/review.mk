.PHONY: test-browser review-pictures

# Both need Chromium, and fonts that have Korean: on Debian, chromium and fonts-noto-cjk.
test-browser: $(ENV)
	$(BIN)/pytest -q tests/browser

review-pictures: $(ENV)
	$(BIN)/python -m tests.browser.pictures
