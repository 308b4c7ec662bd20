import { expect, test } from "vitest";
import { curlSnippet, pythonLiteral } from "./snippets";

test("Python's words replace JSON's, but not inside names", () => {
  const literal = pythonLiteral({ 'a "null" gene': null, level: "true", on: true });
  expect(literal.replace(/\s+/g, " ")).toBe('{ "a \\"null\\" gene": None, "level": "true", "on": True }');
});

test("an apostrophe in a name does not end the shell's quotes", () => {
  const body = { analysis: "cox", params: { terms: ["Crohn's"] } };
  expect(curlSnippet({ api: "http://localhost/api/v1", projectId: "p", body })).toContain(`"Crohn'\\''s"`);
});

test("a list of plain values takes one line", () => {
  expect(pythonLiteral({ genes: ["TP53", "a,\n b", 1e-7, null] })).toContain(
    '["TP53", "a,\\n b", 1e-7, None]',
  );
});
