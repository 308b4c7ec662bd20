import { expect, test } from "vitest";
import { cellLink, columnWidth, compareCells, type Heading, searchRows } from "./columns";

const gene: Heading = { name: "gene", label: "Gene", format: "text", link: "https://genes.example/?q={}" };

test("a cell cannot change the address that it links to", () => {
  expect(cellLink({ gene: "A&b=$&" }, gene)).toBe("https://genes.example/?q=A%26b%3D%24%26");
  expect(cellLink({ gene: "javascript:1" }, { ...gene, link: "{}" })).toBeUndefined();
});

test("a search looks at text, and not at the digits of an estimate", () => {
  const rows = [
    { gene: "TP53", p: 0.1 },
    { gene: "MYC", p: 0.53 },
  ];
  expect(searchRows(rows, [gene, { name: "p", label: "p", format: "p" }], "53")).toEqual([rows[0]]);
});

test("numbers sort by value, and names in natural order", () => {
  expect([1e-20, -3, 0.5].sort(compareCells)).toEqual([-3, 1e-20, 0.5]);
  expect(["S10", "S2"].sort(compareCells)).toEqual(["S2", "S10"]);
});

test("a column has room for its one long name, which a sample of the rows would miss", () => {
  const genes = Array.from({ length: 5000 }, (_, k) => ({ gene: k === 7 ? "ANKRD20A11P" : "MYC" }));
  expect(columnWidth(genes, { name: "gene", label: "Gene", format: "text" })).toBeGreaterThan(140);
});
