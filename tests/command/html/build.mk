# Linters for the HTML report's page. setup.sh installs them.

HTML_MODULES := $(TOOL_CACHE)/html/node_modules
PAGE := src/command/html/page

.PHONY: lint-html
lint: lint-html
lint-html: export NODE_PATH := $(HTML_MODULES)
lint-html:
ifeq ($(and $(HAVE_NODE),$(wildcard $(HTML_MODULES))),)
	@echo 'Skipped the linters of the HTML report: they need Node.js 20 and `make setup`.'
else
	$(Q)'$(HTML_MODULES)/.bin/eslint' --config tests/command/html/eslint.config.cjs $(PAGE) \
	    tests/command/html
	$(Q)'$(HTML_MODULES)/.bin/tsc' --project tests/command/html/tsconfig.json
	$(Q)'$(HTML_MODULES)/.bin/stylelint' --config tests/command/html/stylelint.json \
	    --config-basedir '$(HTML_MODULES)' $(PAGE)/style.css
	$(Q)'$(HTML_MODULES)/.bin/html-validate' $(PAGE)/page.html
endif
