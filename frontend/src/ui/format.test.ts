import { expect, test } from "vitest";
import { bytes, formatValue } from "./format";

test.each([
  [1396.4, "number", "1,396"],
  [0.63951, "number", "0.640"],
  [19.5, "number", "19.5"],
  [1.00043, "number", "1.00043"],
  [0.9962, "number", "0.9962"],
  [1 - 1e-15, "number", "1.00"],
  [1234.5678, "exact", "1234.5678"],
  [0.1 + 0.2, "exact", "0.3"],
  [-0, "number", "0"],
  [-0.0000123, "number", "-1.23e-05"],
  [2.7922e-46, "p", "2.8e-46"],
  [0, "p", "< 1e-300"],
  [0.05, "p", "0.050"],
  [0.629965, "percent", "63.0%"],
  [20240101, "text", "20240101"],
  ["=1+1", "number", "=1+1"],
  [["TP53", "MYC"], "list", "TP53, MYC"],
] as const)("%s as %s reads %s", (value, format, text) => {
  expect(formatValue(value, format)).toBe(text);
});

test("null takes the column's own words", () => {
  expect(formatValue(null, "number", "not reached")).toBe("not reached");
});

test("sizes", () => {
  expect([0, 999, 1500, 72e6].map(bytes)).toEqual(["0 B", "999 B", "1.5 kB", "72 MB"]);
});
