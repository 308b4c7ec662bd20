import { Text } from "@mantine/core";
import { dateTime } from "./format";

export function When({ at }: { at: string }) {
  return (
    <Text component="time" dateTime={at} inherit c="dimmed" style={{ whiteSpace: "nowrap" }}>
      {dateTime(at)}
    </Text>
  );
}
