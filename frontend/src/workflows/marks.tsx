/** How a block's kind and state look, on the canvas and beside it. */

import { Badge, Group } from "@mantine/core";
import {
  Box,
  BrainCircuit,
  Database,
  type LucideIcon,
  Repeat,
  ShieldCheck,
  Split,
  Target,
  TriangleAlert,
  Vote,
} from "lucide-react";
import { useProject } from "@/projects/project";
import { StatusBadge } from "@/tasks/TaskState";
import { counted } from "@/ui/format";
import { TextLink } from "@/ui/links";
import type { BlockState } from "./queries";

const ICONS: Record<string, LucideIcon> = {
  data_source: Database,
  split: Split,
  learning_machine: BrainCircuit,
  cross_validation: Repeat,
  predictor: Target,
  external_validation: ShieldCheck,
  vote: Vote,
};

export function KindIcon({ kind }: { kind: string }) {
  const Icon = ICONS[kind] ?? Box;
  return <Icon color="var(--mantine-color-anchor)" />;
}

export const errorsOf = (state?: BlockState) =>
  state?.findings.filter(({ level }) => level === "error") ?? [];

/** The task whose outcome holds for the block as it is now. */
export const currentTask = (state?: BlockState) => (state?.up_to_date ? state.task : null);

/** A badge, and the way to the block's result. Draws nothing for a sound block that has not run. */
export function BlockStatus({ name, state }: { name: string; state?: BlockState }) {
  const { params } = useProject();
  if (!state || (!state.task && state.findings.length === 0)) return null;
  const { task, up_to_date, findings } = state;
  const errors = errorsOf(state).length;
  return (
    <Group gap={6} wrap="nowrap" fz="xs">
      {errors > 0 ? (
        <Badge color="red">{counted(errors, "problem")}</Badge>
      ) : (
        task &&
        (up_to_date ? <StatusBadge status={task.status} /> : <Badge color="yellow">Out of date</Badge>)
      )}
      {findings.length > errors && (
        <TriangleAlert
          role="img"
          aria-label="Has a warning"
          color="var(--mantine-color-yellow-light-color)"
        />
      )}
      {task?.status === "succeeded" && (
        <TextLink
          className="nodrag"
          ml="auto"
          fw={500}
          aria-label={`${up_to_date ? "Result" : "Old result"} of ${name}`}
          to="/projects/$projectId/results/$taskId"
          params={{ ...params, taskId: task.id }}
        >
          {up_to_date ? "Result" : "Old result"}
        </TextLink>
      )}
    </Group>
  );
}
