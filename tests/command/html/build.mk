# Linters for the HTML report's page, and for the tests' JavaScript.

HTML_MODULES := $(TOOL_CACHE)/html/node_modules
PAGE := src/command/html/page

.PHONY: lint-html
lint: lint-html
lint-html: export NODE_PATH := $(HTML_MODULES)
lint-html:
ifeq ($(and $(HAVE_NODE),$(wildcard $(HTML_MODULES))),)
	@$(call skip,the linters of the HTML report need Node.js 20 and `make setup lint`)
else
	$(Q)'$(HTML_MODULES)/.bin/eslint' --config tests/command/html/eslint.config.cjs $(PAGE) \
	    tests/command/html tests/core/timeline
	$(Q)'$(HTML_MODULES)/.bin/tsc' --project tests/command/html/tsconfig.json
	$(Q)'$(HTML_MODULES)/.bin/stylelint' --config tests/command/html/stylelint.json \
	    --config-basedir '$(HTML_MODULES)' $(PAGE)/*.css
	$(Q)'$(HTML_MODULES)/.bin/html-validate' $(PAGE)/page.html
endif
