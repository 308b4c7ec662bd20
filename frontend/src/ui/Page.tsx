import { Box, Card, Group, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";

interface Props {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A page's heading and body. `parents` are links to the pages above it. */
export function Page(props: Props & { parents?: ReactNode; narrow?: boolean }) {
  const { title, description, actions, children, parents, narrow } = props;
  useDocumentTitle(`${title} · Outlive`);
  return (
    <Stack gap="lg" maw={narrow ? 820 : 1280} mx="auto" pb="xl">
      <div>
        {parents && (
          <Group component="nav" aria-label="Above this page" fz="sm" gap={6} mb={4}>
            {parents}
          </Group>
        )}
        <Heading title={<Title order={1}>{title}</Title>} description={description} actions={actions} />
      </div>
      {children}
    </Stack>
  );
}

/** A titled card within a page. */
export function Panel({ title, description, actions, children }: Props) {
  return (
    <Card component="section" aria-label={title} style={{ overflow: "visible" }} miw={0}>
      <Stack gap="md">
        <Heading
          title={
            <Title order={2} size="h3">
              {title}
            </Title>
          }
          description={description}
          actions={actions}
        />
        {children}
      </Stack>
    </Card>
  );
}

function Heading({ title, description, actions }: Omit<Props, "title"> & { title: ReactNode }) {
  return (
    <Group justify="space-between" align="start" gap="sm">
      <Box flex="1 1 220px" miw={0}>
        {title}
        {description && (
          <Text component="div" size="sm" c="dimmed" mt={2} maw="88ch">
            {description}
          </Text>
        )}
      </Box>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}
