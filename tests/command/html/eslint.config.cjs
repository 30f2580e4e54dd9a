// ESLint's rules for the page and its tests. CommonJS, because only that looks in NODE_PATH.
const js = require("@eslint/js");
const globals = require("globals");

const parsesHtml = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({
  property,
  message: "Users' text must stay text: build nodes with element().",
}));

module.exports = [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-eval": "error",
      "max-len": ["error", 100],
    },
  },
  { files: ["src/**"], rules: { "no-restricted-properties": ["error", ...parsesHtml] } },
  { files: ["**/*.cjs"], languageOptions: { globals: globals.node } },
];
