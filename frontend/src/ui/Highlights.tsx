import { Group, Text } from "@mantine/core";

export interface Highlight {
  label: string;
  value: string;
  detail?: string;
}

/** The few numbers that a page opens with. */
export function Highlights({ items }: { items: Highlight[] }) {
  if (items.length === 0) return null;
  return (
    <Group component="dl" m={0} gap="md" align="stretch">
      {items.map(({ label, value, detail }, k) => (
        <div key={k} style={{ flex: "1 1 150px", borderLeft: "2px solid var(--line)", paddingLeft: 14 }}>
          <Text component="dt" size="xs" c="dimmed" fw={500}>
            {label}
          </Text>
          <Text component="dd" m={0} fz={value.length > 16 ? 17 : 24} fw={600} lh="32px">
            {value}
          </Text>
          {detail && (
            <Text component="dd" m={0} size="xs" c="dimmed">
              {detail}
            </Text>
          )}
        </div>
      ))}
    </Group>
  );
}
