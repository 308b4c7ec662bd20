import { expect, test } from "vitest";
import { readPasted } from "./pasted";

test.each([
  "TP53\t0.5\nMYC\t-1.25",
  "gene,weight\r\nTP53, 0.5\r\nMYC,-1.25\r\n",
  "TP53;0,5\n\nMYC;−1,25",
  "TP53 0,5\nMYC   -125e-2",
  '"gene","S001"\n"TP53",0.5\n"MYC",-1.25',
])("reads %j", (text) => {
  expect(readPasted(text, [1])).toEqual([
    ["TP53", 0.5],
    ["MYC", -1.25],
  ]);
});

test("a missing value is null, also on the first line", () => {
  expect(readPasted("A\tNA\nB\t", [1])).toEqual([
    ["A", null],
    ["B", null],
  ]);
});

test.each([
  ["A\t1\nB\thigh", "Line 2 has “high”"],
  ["A\t1,234", "Line 1 has “1,234”"],
  ["A,0,5", "Line 1 needs a name and 1 number"],
  ["A 1\nA 2", "Line 2 repeats “A”"],
])("refuses %j", (text, message) => {
  expect(() => readPasted(text, [1])).toThrow(message);
});
