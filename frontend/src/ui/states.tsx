import { Alert, Button, Card, EmptyState, Skeleton, Stack, Text } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";

export function Loading({ height = 120 }: { height?: number }) {
  return <Skeleton role="status" aria-label="Loading" height={height} radius="md" />;
}

interface FailureProps {
  error: Error | string | null | undefined;
  title?: string;
  children?: ReactNode;
}

/** Draws nothing without an error. */
export function Failure({ error, title, children }: FailureProps) {
  if (!error) return null;
  return (
    <Alert color="red" icon={<CircleAlert />} title={title}>
      <Stack gap="sm" align="start" style={{ whiteSpace: "pre-line", overflowWrap: "anywhere" }}>
        {typeof error === "string" ? error : error.message}
        {children}
      </Stack>
    </Alert>
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  height?: number;
  children: (data: Data) => ReactNode;
}

/** A query's data, or else its loading or error state. */
export function Loaded<Data>({ query, height, children }: LoadedProps<Data>) {
  if (query.data !== undefined) {
    return (
      <>
        <Failure title="What you see may be out of date" error={query.error} />
        {children(query.data)}
      </>
    );
  }
  if (!query.error) return <Loading height={height} />;
  return (
    <Failure error={query.error}>
      <Button size="xs" variant="default" loading={query.isFetching} onClick={() => query.refetch()}>
        Try again
      </Button>
    </Failure>
  );
}

interface EmptyProps {
  icon: ReactNode;
  title: string;
  description: string;
  children?: ReactNode;
}

/** Says what belongs here, and offers the way to make it. */
export function Empty({ children, ...text }: EmptyProps) {
  return (
    <Card py={48}>
      <EmptyState {...text} variant="light" color="sea" maw={480} mx="auto">
        {children && <EmptyState.Actions>{children}</EmptyState.Actions>}
      </EmptyState>
    </Card>
  );
}

/** An empty list within a panel. */
export function Nothing({ children }: { children: ReactNode }) {
  return (
    <Text size="sm" c="dimmed">
      {children}
    </Text>
  );
}
