import { Grid3x3 } from "lucide-react";
import { useProject } from "@/projects/project";
import type { Task } from "@/tasks/queries";
import { ButtonLink } from "@/ui/links";

/** Leads from a search's result to the explorer. Any other result shows nothing. */
export function ExplorerLink({ task }: { task: Task }) {
  const { params } = useProject();
  if (task.analysis !== "patterns") return null;
  return (
    <ButtonLink
      size="xs"
      leftSection={<Grid3x3 />}
      to="/projects/$projectId/results/$taskId/explorer"
      params={{ ...params, taskId: task.id }}
    >
      Open the explorer
    </ButtonLink>
  );
}
