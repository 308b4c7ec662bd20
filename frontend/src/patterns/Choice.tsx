import { Select } from "@mantine/core";

interface Props {
  label: string;
  data: { value: string; label: string; disabled?: boolean }[];
  value: string;
  onChange: (value: string) => void;
}

/** A small select that always has a value. */
export function Choice({ onChange, ...select }: Props) {
  return (
    <Select
      {...select}
      size="xs"
      w={165}
      allowDeselect={false}
      onChange={(value) => value && onChange(value)}
    />
  );
}
