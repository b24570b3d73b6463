import js from "@eslint/js";

export default [
  js.configs.recommended,
  // tsc reports undefined names, and it knows Node's globals.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } },
];
