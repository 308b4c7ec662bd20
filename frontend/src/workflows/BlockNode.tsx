import { Group, Text } from "@mantine/core";
import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { TaskProgress } from "@/tasks/TaskState";
import type { Block, Kind, Port } from "./graph";
import { BlockStatus, currentTask, errorsOf, KindIcon } from "./marks";
import type { BlockState } from "./queries";
import classes from "./workflows.module.css";

export type BlockNodeType = Node<{ block: Block; kind?: Kind; state?: BlockState }, "block">;

const LETTERS = { data: "D", learner: "L", hypothesis: "h" };

export function BlockNode({
  data: { block, kind, state },
  selected,
  isConnectable,
}: NodeProps<BlockNodeType>) {
  const task = currentTask(state);
  const faulty = errorsOf(state).length > 0 || task?.status === "failed";
  const ports = (side: "target" | "source", list: Port[] = []) => (
    <div>
      {list.map((port) => (
        <div key={port.name} className={classes.port} data-side={side}>
          <Handle
            id={port.name}
            type={side}
            position={side === "target" ? Position.Left : Position.Right}
            isConnectable={isConnectable}
            className={classes.handle}
            data-type={port.type}
            aria-hidden
          >
            {LETTERS[port.type]}
          </Handle>
          {port.title}
        </div>
      ))}
    </div>
  );
  return (
    <div className={classes.block} data-selected={selected || undefined} data-faulty={faulty || undefined}>
      <div className={classes.part}>
        <Group gap={6} wrap="nowrap">
          <KindIcon kind={block.kind} />
          <Text size="sm" fw={600} truncate>
            {block.name}
          </Text>
        </Group>
        {state?.summary && (
          <Text size="xs" c="dimmed" lineClamp={2} mt={2}>
            {state.summary}
          </Text>
        )}
      </div>
      <div className={classes.ports}>
        {ports("target", kind?.inputs)}
        {ports("source", kind?.outputs)}
      </div>
      <div className={classes.part}>
        <BlockStatus name={block.name} state={state} />
        {task?.status === "running" && <TaskProgress task={task} />}
      </div>
    </div>
  );
}
