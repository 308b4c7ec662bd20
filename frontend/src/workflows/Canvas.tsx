import "@xyflow/react/dist/style.css";

import { useComputedColorScheme } from "@mantine/core";
import { useResizeObserver } from "@mantine/hooks";
import {
  Background,
  type Connection,
  Controls,
  type Edge,
  type EdgeChange,
  type NodeChange,
  type PositionChange,
  ReactFlow,
  useNodesInitialized,
  useReactFlow,
} from "@xyflow/react";
import { useEffect, useState } from "react";
import { useProject } from "@/projects/project";
import { BlockNode, type BlockNodeType } from "./BlockNode";
import { blockOf, type Link, linkId, offers, withChange, withLink, withoutBlock, withoutLink } from "./graph";
import type { Editing } from "./useDraft";
import classes from "./workflows.module.css";

const NODE_TYPES = { block: BlockNode };
const FIT = { maxZoom: 1, padding: "28px" } as const;

const asLink = ({ source, sourceHandle, target, targetHandle }: Connection | Edge): Link => ({
  source,
  output: sourceHandle ?? "",
  target,
  input: targetHandle ?? "",
});

interface Props extends Editing {
  selected?: string;
  select: (change: (id?: string) => string | undefined) => void;
}

/** Draws the graph, which stays the one truth: React Flow's changes become edits of it. */
export function Canvas({ graph, kinds, state, edit, selected, select }: Props) {
  const { canEdit } = useProject();
  const [frame, { width }] = useResizeObserver<HTMLDivElement>();
  const [sizes, setSizes] = useState<Record<string, BlockNodeType["measured"]>>({});
  const [selectedLink, selectLink] = useState<string>();
  // A drag becomes an edit when it ends.
  const [dragged, setDragged] = useState<PositionChange>();

  const nodes = graph.blocks.map(
    (block): BlockNodeType => ({
      id: block.id,
      type: "block",
      ariaLabel: block.name,
      position: (dragged?.id === block.id && dragged.position) || { x: block.x ?? 0, y: block.y ?? 0 },
      measured: sizes[block.id],
      selected: block.id === selected,
      data: { block, kind: kinds[block.kind], state: state.blocks[block.id] },
    }),
  );
  const edges = graph.links.map((link): Edge => {
    const [source, target] = [blockOf(graph, link.source), blockOf(graph, link.target)];
    const port = kinds[source?.kind ?? ""]?.outputs.find(({ name }) => name === link.output);
    return {
      id: linkId(link),
      source: link.source,
      sourceHandle: link.output,
      target: link.target,
      targetHandle: link.input,
      selected: linkId(link) === selectedLink,
      ariaLabel: `${port?.title} from ${source?.name} to ${target?.name}`,
      style: { stroke: `var(--port-${port?.type})` },
    };
  });

  function changeNode(change: NodeChange) {
    if (change.type === "dimensions") setSizes((old) => ({ ...old, [change.id]: change.dimensions }));
    if (change.type === "select") select((old) => chosen(old, change));
    if (change.type !== "position") return;
    setDragged(change.dragging ? change : undefined);
    if (!change.dragging)
      edit((old) => withChange(old, change.id, { ...change.position }), `place of ${change.id}`);
  }

  function changeEdge(change: EdgeChange) {
    if (change.type === "select") selectLink((old) => chosen(old, change));
  }

  // A block goes with its links in one edit, so that one undo brings them all back.
  function remove(gone: { nodes: BlockNodeType[]; edges: Edge[] }) {
    const [blocks, links] = [gone.nodes.map(({ id }) => id), gone.edges.map(({ id }) => id)];
    edit((old) => blocks.reduce(withoutBlock, links.reduce(withoutLink, old)));
  }

  return (
    <div ref={frame} className={classes.canvas}>
      <ReactFlow
        aria-label="The workflow's graph"
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        onNodesChange={(changes) => [...changes].forEach(changeNode)}
        onEdgesChange={(changes) => [...changes].forEach(changeEdge)}
        onDelete={remove}
        onConnect={(connection) => edit((old) => withLink(old, kinds, asLink(connection)))}
        isValidConnection={(connection) => {
          const link = asLink(connection);
          return offers(graph, kinds, link.target, link.input).some(
            (one) => linkId(one.link) === linkId(link),
          );
        }}
        nodesDraggable={canEdit}
        nodesConnectable={canEdit}
        // The keyboard links blocks in the panel.
        edgesFocusable={false}
        deleteKeyCode={canEdit ? ["Delete", "Backspace"] : null}
        selectionKeyCode={null}
        multiSelectionKeyCode={null}
        panActivationKeyCode={null}
        connectionRadius={32}
        minZoom={0.2}
        fitView
        fitViewOptions={FIT}
        forceColorMode={useComputedColorScheme()}
      >
        <Background gap={20} />
        <Controls showInteractive={false} fitViewOptions={FIT} />
        <KeepInView blocks={nodes.length} width={width} />
      </ReactFlow>
    </div>
  );
}

const chosen = (old: string | undefined, { id, selected }: { id: string; selected: boolean }) =>
  selected ? id : old === id ? undefined : old;

/** Shows the whole graph again when it gains or loses a block, or the window changes. */
function KeepInView({ blocks, width }: { blocks: number; width: number }) {
  const { fitView } = useReactFlow();
  const measured = useNodesInitialized();
  useEffect(() => {
    if (measured && blocks > 0 && width > 0) void fitView(FIT);
  }, [measured, blocks, width, fitView]);
  return null;
}
