import { ActionIcon, Anchor, Box, Group, Stack } from "@mantine/core";
import { X } from "lucide-react";
import { type FieldProps, placeholder, useInputProps } from "../context";
import type { FieldOf } from "../schema";
import { asList, listOrCleared } from "../values";
import { Picker } from "./Picker";

/** The terms of a model: a name is a variable, and a list of names their interaction. */
export function TermsField({ picked, ...props }: FieldProps & { picked: FieldOf<"picker"> }) {
  const { field, value, onChange } = props;
  const variables = asList(value).filter((term) => typeof term === "string");
  const interactions = asList(value).filter((term): term is string[] => Array.isArray(term));
  const set = (alone: string[], together: string[][]) =>
    onChange(listOrCleared(field, [...alone, ...together]));
  const picker = { kind: picked.picker, schema: picked.schema, most: Infinity };
  return (
    <Stack gap="xs">
      <Picker
        {...useInputProps(props)}
        {...picker}
        placeholder={placeholder(field, "Optional") ?? "Choose"}
        value={variables}
        onChange={(chosen) => set(chosen, interactions)}
      />
      {interactions.map((names, k) => (
        <Group key={k} gap="xs" wrap="nowrap" align="end">
          <Box flex={1}>
            <Picker
              {...picker}
              label={`Interaction ${k + 1}`}
              placeholder="Two or more variables"
              value={names}
              onChange={(chosen) => set(variables, interactions.with(k, chosen))}
            />
          </Box>
          <ActionIcon
            size="input-sm"
            aria-label={`Remove interaction ${k + 1}`}
            onClick={() => set(variables, interactions.toSpliced(k, 1))}
          >
            <X />
          </ActionIcon>
        </Group>
      ))}
      {variables.length > 1 && (
        <Anchor
          component="button"
          type="button"
          size="xs"
          ta="left"
          onClick={() => set(variables, [...interactions, []])}
        >
          Add an interaction
        </Anchor>
      )}
    </Stack>
  );
}
