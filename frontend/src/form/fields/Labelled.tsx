import { Input, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { type FieldProps, useInputProps } from "../context";

/** The label, help and error of a group of controls. */
export function Labelled({ children, ...props }: FieldProps & { children: ReactNode }) {
  const { error } = useInputProps(props);
  const { label, schema } = props.field;
  return (
    <Stack gap="xs" role="group" aria-label={label}>
      {!props.bare && (
        <div>
          <Text size="sm" fw={600}>
            {label}
          </Text>
          {schema.description && <Input.Description>{schema.description}</Input.Description>}
        </div>
      )}
      {children}
      {error && <Input.Error>{error}</Input.Error>}
    </Stack>
  );
}
