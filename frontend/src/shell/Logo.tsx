import { Group, Text } from "@mantine/core";

export function Logo() {
  return (
    <Group gap={10} wrap="nowrap">
      <img src="/favicon.svg" alt="" width={28} height={28} />
      <Text fw={650} fz={18} c="var(--mantine-color-text)" lts="-0.02em">
        Outlive
      </Text>
    </Group>
  );
}
