import { Badge, Button, Card, Group, Progress, Stack, Text } from "@mantine/core";
import { api, byId } from "@/api/client";
import { useProject } from "@/projects/project";
import { isFinished, type Task } from "./queries";

const BADGES = {
  queued: ["Waiting", "gray"],
  running: ["Running", "sea"],
  succeeded: ["Done", "green"],
  failed: ["Failed", "red"],
  cancelled: ["Cancelled", "gray"],
} as const;

export function StatusBadge({ status }: Pick<Task, "status">) {
  const [label, color] = BADGES[status];
  return (
    <Badge color={color} miw="max-content">
      {label}
    </Badge>
  );
}

export function TaskProgress({ task }: { task: Task }) {
  return (
    <Progress
      aria-label={`Progress of ${task.name}`}
      value={Math.max(2, 100 * task.progress)}
      transitionDuration={400}
    />
  );
}

export function CancelButton({ task }: { task: Task }) {
  const { canEdit } = useProject();
  const cancel = api.useMutation("post", "/tasks/{id}/cancel");
  if (!canEdit || isFinished(task)) return null;
  return (
    <Button
      size="xs"
      variant="default"
      loading={cancel.isPending}
      onClick={() => cancel.mutate(byId(task.id))}
    >
      Cancel
    </Button>
  );
}

/** A task that has not ended, in the place of what it will make. */
export function Working({ task }: { task: Task }) {
  return (
    <Card py={48}>
      <Stack gap="sm" w="100%" maw={520} mx="auto">
        <Group justify="space-between" wrap="nowrap">
          <Text fw={500} role="status">
            {task.status === "queued" ? "Waiting for its turn" : (task.message ?? "Working")}
          </Text>
          <Text c="dimmed">{Math.floor(100 * task.progress)}%</Text>
        </Group>
        <TaskProgress task={task} />
        <Group justify="space-between" wrap="nowrap">
          <Text size="sm" c="dimmed">
            You can leave this page: the work goes on.
          </Text>
          <CancelButton task={task} />
        </Group>
      </Stack>
    </Card>
  );
}
