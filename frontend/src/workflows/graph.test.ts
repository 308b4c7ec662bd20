import { expect, test } from "vitest";
import {
  type Graph,
  type Kind,
  type Kinds,
  linkId,
  offers,
  type Port,
  sourceOf,
  spreadOut,
  withBlock,
  withLink,
  withoutBlock,
} from "./graph";

const port = (name: string, type: Port["type"] = "data", most = 1) => ({
  name,
  type,
  title: name,
  least: 1,
  most,
});
const kind = (name: string, inputs: Port[], outputs: Port[]): [string, Kind] => [
  name,
  { name, title: name, description: "", inputs, outputs, settings_schema: {} },
];
const KINDS: Kinds = Object.fromEntries([
  kind("data_source", [], [port("data")]),
  kind("split", [port("data")], [port("training"), port("test")]),
  kind("machine", [port("data")], [port("learner", "learner")]),
  kind("folds", [port("data"), port("learner", "learner", 20)], []),
]);

function draw(blocks: Record<string, string>, ...links: string[]): Graph {
  let graph: Graph = { blocks: [], links: [] };
  for (const [id, name] of Object.entries(blocks)) graph = withBlock(graph, KINDS, KINDS[name] as Kind, id);
  for (const [source = "", output = "", target = "", input = ""] of links.map((link) => link.split(" ")))
    graph = withLink(graph, KINDS, { source, output, target, input });
  return graph;
}

test("new blocks get a name and a place of their own", () => {
  const { blocks } = draw({ a: "data_source", b: "split", c: "split", d: "data_source" });
  expect(blocks.map(({ name }) => name)).toEqual(["data_source", "split", "split 2", "data_source 2"]);
  expect(new Set(blocks.map(({ x, y }) => `${x} ${y}`)).size).toBe(4);
});

test("an input is offered only its own type, and no circle", () => {
  const graph = draw({ a: "data_source", b: "split", c: "split", m: "machine" }, "b test c data");
  const labels = (id: string) => offers(graph, KINDS, id, "data").map(({ label }) => label);
  expect(labels("b")).toEqual(["data_source"]);
  expect(labels("c")).toEqual(["data_source", "split: training", "split: test"]);
});

test("a second link replaces the first, unless the input takes several", () => {
  const blocks = { a: "data_source", b: "data_source", m: "machine", n: "machine", f: "folds" };
  const learners = ["m learner f learner", "n learner f learner"];
  const graph = draw(blocks, "a data f data", "b data f data", ...learners, "n learner f learner");
  expect(graph.links.map(linkId)).toEqual(["b data f data", ...learners]);
  expect(sourceOf(graph, "m")?.id).toBe("b");
  expect(withoutBlock(graph, "f").links).toEqual([]);
});

test("blocks without positions are spread out, and placed ones stay", () => {
  const piled: Graph = {
    blocks: ["c", "b", "a", "d"].map((id) => ({ id, kind: "split", name: id, x: 0, y: 0 })),
    links: ["bc", "ab", "bd"].map(([source = "", target = ""]) => ({
      source,
      output: "test",
      target,
      input: "data",
    })),
  };
  const spread = spreadOut(piled);
  expect(spread.blocks.map(({ x, y }) => [x, y])).toEqual([
    [500, 0],
    [250, 170],
    [0, 0],
    [500, 170],
  ]);
  expect(spreadOut(spread)).toBe(spread);
});
