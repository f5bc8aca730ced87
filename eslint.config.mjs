import js from "@eslint/js";
import globals from "globals";

const noMarkup = (property) => ({ property, message: "Users' text must stay text: append nodes or strings." });

export default [
  {
    files: ["crates/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map(noMarkup)],
    },
  },
];
