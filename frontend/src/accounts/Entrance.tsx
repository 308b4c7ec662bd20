import { Box, Card, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";

/** The frame of the pages that come before signing in. */
export function Entrance({
  title,
  footer,
  children,
}: {
  title: string;
  footer: ReactNode;
  children: ReactNode;
}) {
  useDocumentTitle(`${title} · Outlive`);
  return (
    <Stack maw={400} mx="auto" mt="7vh" gap="lg">
      <Box ta="center">
        <Text fz={22} fw={600} lh={1.3} lts="-0.015em">
          What predicts survival, and will it hold in new patients?
        </Text>
        <Text size="sm" c="dimmed" mt="xs">
          Survival analysis and gene signatures, validated honestly.
        </Text>
      </Box>
      <Card p="xl">
        <Title order={1} size="h2" mb="md">
          {title}
        </Title>
        {children}
      </Card>
      <Text size="sm" c="dimmed" ta="center">
        {footer}
      </Text>
    </Stack>
  );
}
