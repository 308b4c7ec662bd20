import { Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { api } from "@/api/client";
import { useProject } from "@/projects/project";
import { TextLink } from "@/ui/links";
import { PagedList, usePaging } from "@/ui/PagedList";
import { When } from "@/ui/When";
import { isFinished } from "./queries";
import { TaskMenu } from "./TaskMenu";
import { CancelButton, StatusBadge, TaskProgress } from "./TaskState";

interface Props {
  /** Only the tasks that use this cohort or model. */
  uses?: string;
  pageSize?: number;
  plain?: boolean;
  empty: ReactNode;
}

/** The project's tasks, the newest first, live while any runs. */
export function TaskList({ uses, pageSize, ...look }: Props) {
  const project = useProject();
  const paging = usePaging(pageSize);
  const tasks = api.useQuery(
    "get",
    "/projects/{id}/tasks",
    { params: { path: { id: project.id }, query: { ...paging.query, uses } } },
    {
      ...paging.options,
      refetchInterval: ({ state }) => (state.data?.items.every(isFinished) === false ? 1000 : 15_000),
    },
  );
  return (
    <PagedList
      {...look}
      query={tasks}
      paging={paging}
      columns={{
        Result: (task) => (
          <Stack gap={2} align="stretch">
            <div>
              <TextLink
                fw={500}
                to="/projects/$projectId/results/$taskId"
                params={{ ...project.params, taskId: task.id }}
              >
                {task.name}
              </TextLink>
            </div>
            <Text size="xs" c="dimmed" lineClamp={2}>
              {task.error ?? task.message}
            </Text>
            {!isFinished(task) && <TaskProgress task={task} />}
          </Stack>
        ),
        Status: (task) => <StatusBadge status={task.status} />,
        Submitted: (task) => <When at={task.created_at} />,
      }}
      actions={
        project.canEdit
          ? (task) => (
              <Group gap="xs" wrap="nowrap" justify="end" miw="max-content">
                <CancelButton task={task} />
                <TaskMenu task={task} />
              </Group>
            )
          : undefined
      }
    />
  );
}
