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

export const warningsOf = (state?: BlockState) =>
  state?.findings.filter(({ level }) => level === "warning").map(({ message }) => message) ?? [];

/** The task whose outcome holds for the block as it is now. */
export const currentTask = (state?: BlockState) => (state?.up_to_date ? state.task : null);

/** A badge, and the way to the block's result. Draws nothing for a sound block that has not run. */
export function BlockStatus({ name, state }: { name: string; state?: BlockState }) {
  const { params } = useProject();
  if (!state || (!state.task && state.findings.length === 0)) return null;
  const { task, up_to_date } = state;
  const warnings = warningsOf(state);
  const errors = errorsOf(state).length;
  return (
    <Group gap={6} wrap="nowrap" fz="xs">
      {errors > 0 ? (
        <Badge color="red">{counted(errors, "problem")}</Badge>
      ) : (
        task &&
        (up_to_date ? (
          <StatusBadge status={task.status} />
        ) : (
          <Badge color="yellow" miw="max-content">
            Out of date
          </Badge>
        ))
      )}
      {warnings.length > 0 && (
        <Badge
          color="yellow"
          role="img"
          aria-label={warnings.join(" ")}
          title={warnings.join(" ")}
          miw="max-content"
          px={6}
          styles={{ label: { display: "flex" } }}
        >
          {task || errors > 0 ? <TriangleAlert style={{ width: 14 }} /> : counted(warnings.length, "warning")}
        </Badge>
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
          Result
        </TextLink>
      )}
    </Group>
  );
}
