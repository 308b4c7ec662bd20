/** Edits of a workflow's graph. Each gives a new graph. */

import type { Schemas } from "@/api/client";

export type Graph = Schemas["Graph"];
export type Block = Schemas["Block"];
export type Link = Schemas["Link"];
export type Port = Schemas["Port"];
export type Kind = Schemas["BlockKind"];
export type Kinds = Record<string, Kind>;

/** The room that a block takes, with its margin. */
const ROOM = { x: 250, y: 170 };

export const linkId = ({ source, output, target, input }: Link) => [source, output, target, input].join(" ");

export const blockOf = (graph: Graph, id: string | undefined) =>
  graph.blocks.find((block) => block.id === id);

const inputOf = (graph: Graph, kinds: Kinds, target: string, input: string) =>
  kinds[blockOf(graph, target)?.kind ?? ""]?.inputs.find(({ name }) => name === input);

function firstFree<Value>(nth: (n: number) => Value, isTaken: (value: Value) => boolean): Value {
  for (let n = 1; ; n++) if (!isTaken(nth(n))) return nth(n);
}

/** A source stands in the first column, and any other block right of all that it could take from. */
export function withBlock(graph: Graph, kinds: Kinds, kind: Kind, id: string): Graph {
  const name = firstFree(
    (n) => (n === 1 ? kind.title : `${kind.title} ${n}`),
    (wanted) => graph.blocks.some((block) => block.name === wanted),
  );
  const feeds = ({ type }: Port) => kind.inputs.some((input) => input.type === type);
  const feeding = graph.blocks.filter(
    (block) => block.kind !== kind.name && kinds[block.kind]?.outputs.some(feeds),
  );
  const x = Math.max(graph.blocks[0]?.x ?? 0, ...feeding.map(({ x = 0 }) => x + ROOM.x));
  // Links to later blocks would pass behind one that stands in line with its neighbours, and seem to end there.
  const between = kind.inputs.length > 0 && kind.outputs.length > 0;
  const aside = between ? (Math.round(x / ROOM.x) % 2 ? 0.75 : -0.75) : 0;
  const y = firstFree(
    (n) => (graph.blocks[0]?.y ?? 0) + (aside + (n - 1) / 4) * ROOM.y,
    (row) =>
      graph.blocks.some((b) => Math.abs((b.x ?? 0) - x) < ROOM.x && Math.abs((b.y ?? 0) - row) < ROOM.y),
  );
  return { ...graph, blocks: [...graph.blocks, { id, kind: kind.name, name, x, y, settings: {} }] };
}

/** A program need give no positions, which leaves all blocks in one pile. Each then stands right of its sources. */
export function spreadOut(graph: Graph): Graph {
  const { blocks, links } = graph;
  if (blocks.length < 2 || blocks.some(({ x, y }) => x || y)) return graph;
  const columns = new Map<string, number>();
  const columnOf = (id: string) => columns.get(id) ?? 0;
  for (const _ of blocks)
    for (const { source, target } of links)
      columns.set(target, Math.max(columnOf(target), columnOf(source) + 1));
  return {
    links,
    blocks: blocks.map((block, k) => {
      const column = columnOf(block.id);
      const above = blocks.slice(0, k).filter(({ id }) => columnOf(id) === column).length;
      // Every other column stands aside, so that a link that skips it stays in sight.
      return { ...block, x: column * ROOM.x, y: (above + (column % 2)) * ROOM.y };
    }),
  };
}

export const withChange = (graph: Graph, id: string, change: Partial<Block>): Graph => ({
  ...graph,
  blocks: graph.blocks.map((block) => (block.id === id ? { ...block, ...change } : block)),
});

export const withoutBlock = (graph: Graph, id: string): Graph => ({
  blocks: graph.blocks.filter((block) => block.id !== id),
  links: graph.links.filter(({ source, target }) => source !== id && target !== id),
});

export const withoutLink = (graph: Graph, id: string): Graph => ({
  ...graph,
  links: graph.links.filter((link) => linkId(link) !== id),
});

export const linksInto = (graph: Graph, target: string, input: string) =>
  graph.links.filter((link) => link.target === target && link.input === input);

/** `links` take the place of all that went into one input. */
export const withInput = (graph: Graph, target: string, input: string, links: Link[]): Graph => ({
  ...graph,
  links: [...graph.links.filter((link) => link.target !== target || link.input !== input), ...links],
});

/** An input that is full gives up its oldest link. */
export function withLink(graph: Graph, kinds: Kinds, link: Link): Graph {
  const port = inputOf(graph, kinds, link.target, link.input);
  const others = linksInto(withoutLink(graph, linkId(link)), link.target, link.input);
  return withInput(graph, link.target, link.input, [...others, link].slice(-(port?.most ?? 1)));
}

/** A block and all that `next` leads to from it, the nearest first. */
function reach(start: string, next: (id: string) => string[]): Set<string> {
  const found = new Set([start]);
  for (const id of found) for (const other of next(id)) found.add(other);
  return found;
}

const after = (graph: Graph, id: string) => graph.links.filter((l) => l.source === id).map((l) => l.target);

/** The links that an input can take: from ports of its type, and none that would close a circle. */
export function offers(graph: Graph, kinds: Kinds, target: string, input: string) {
  const type = inputOf(graph, kinds, target, input)?.type;
  const dependent = reach(target, (id) => after(graph, id));
  return graph.blocks
    .filter(({ id }) => !dependent.has(id))
    .flatMap((block) => {
      const ports = kinds[block.kind]?.outputs.filter((port) => port.type === type) ?? [];
      return ports.map((port) => ({
        link: { source: block.id, output: port.name, target, input },
        label: ports.length > 1 ? `${block.name}: ${port.title.toLowerCase()}` : block.name,
      }));
    });
}

/** The data source whose columns a block's form offers. A lent learner meets its data further on. */
export function sourceOf(graph: Graph, id: string): Block | undefined {
  const next = (from: string) => {
    const feeding = linksInto(graph, from, "data").map(({ source }) => source);
    return feeding.length > 0 ? feeding : after(graph, from);
  };
  return [...reach(id, next)].map((found) => blockOf(graph, found)).find((b) => b?.kind === "data_source");
}
