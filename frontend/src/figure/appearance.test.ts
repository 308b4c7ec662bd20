import { expect, test } from "vitest";
import { fit, metaOf, recoloured } from "./appearance";

test("a dark page changes colours, but not a group that is named like one", () => {
  const figure = {
    data: [{ name: "#222", line: { color: "#222" }, y: [0, null] }],
    layout: { meta: { dark: { "#222": "#eee" } } },
  };
  expect(recoloured(figure, true).data).toEqual([{ name: "#222", line: { color: "#eee" }, y: [0, null] }]);
  expect(recoloured(figure, false)).toEqual(figure);
});

test("a figure is never laid out narrower than it was measured for, nor wider than the user chose", () => {
  const meta = { ...metaOf(), width: 600 };
  expect(fit(meta, 540)).toEqual({ width: 600, scale: 0.9 });
  expect(fit(meta, 700)).toEqual({ width: 700, scale: 1 });
  expect(fit({ ...meta, fixed: true }, 700)).toEqual({ width: 600, scale: 1 });
});

test("a black band turns as light as its curve", () => {
  const figure = {
    data: [{ fillcolor: "rgba(34,34,34,0.2)" }],
    layout: { meta: { dark: { "#222222": "#eeeeee" } } },
  };
  expect(recoloured(figure, true).data).toEqual([{ fillcolor: "rgba(238,238,238,0.2)" }]);
});
