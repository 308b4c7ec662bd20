import { Text } from "@mantine/core";
import classes from "./Highlights.module.css";

export interface Highlight {
  label: string;
  value: string;
  detail?: string;
}

/** The few numbers that a page opens with. */
export function Highlights({ items }: { items: Highlight[] }) {
  if (items.length === 0) return null;
  return (
    <dl className={classes.highlights}>
      {items.map(({ label, value, detail }, k) => (
        <div key={k}>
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
    </dl>
  );
}
