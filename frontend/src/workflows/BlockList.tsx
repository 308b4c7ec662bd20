import { Anchor, Group, Stack, Text, Title } from "@mantine/core";
import { BlockStatus, currentTask, errorsOf, KindIcon } from "./marks";
import { isRunning, type WorkflowState } from "./queries";
import type { Editing } from "./useDraft";
import classes from "./workflows.module.css";

function outlook(state: WorkflowState): string {
  const blocks = Object.values(state.blocks);
  if (blocks.some((block) => errorsOf(block).length > 0))
    return "It can run once the problems below are solved.";
  if (state.refusal) return state.refusal;
  if (isRunning(state)) return "Running. You can leave this page: the work goes on.";
  if (blocks.some((block) => currentTask(block)?.error)) return "A block failed. Correct it, and run again.";
  return state.due ? "Ready to run." : "Every result is up to date.";
}

/** The workflow in words: each block with its problems, or with what it found. */
export function BlockList({ graph, state, open }: Editing & { open: (id: string) => void }) {
  return (
    <Stack gap="sm">
      <div>
        <Title order={2} size="h3">
          Blocks
        </Title>
        <Text size="sm" c="dimmed" role="status">
          {outlook(state)}
        </Text>
      </div>
      <ul className={classes.list}>
        {graph.blocks.map(({ id, kind, name }) => {
          const own = state.blocks[id];
          const task = currentTask(own);
          return (
            <li key={id}>
              <Group gap="xs" wrap="nowrap">
                <KindIcon kind={kind} />
                <Anchor
                  component="button"
                  size="sm"
                  fw={500}
                  ta="left"
                  flex={1}
                  truncate
                  onClick={() => open(id)}
                >
                  {name}
                </Anchor>
                <BlockStatus name={name} state={own} />
              </Group>
              {own?.findings.map(({ level, message }, k) => (
                <p key={k} data-level={level}>
                  {message}
                </p>
              ))}
              {task?.error && <p data-level="error">{task.error}</p>}
              {task?.message && <p>{task.message}</p>}
            </li>
          );
        })}
      </ul>
    </Stack>
  );
}
