import { ActionIcon, Button, Group, Input, MultiSelect, TagsInput, Textarea, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { useTyping } from "@/ui/useTyping";
import { type FieldProps, placeholder, useInputProps } from "../context";
import { childPath } from "../errors";
import { type FieldOf, isValues } from "../schema";
import { asList, blank, cleared, listOrCleared } from "../values";
import { AnyField } from "./AnyField";
import { Labelled } from "./Labelled";

type ListProps = FieldProps<FieldOf<"list">>;

export function TextsField(props: ListProps) {
  const { field, value, onChange } = props;
  return (
    <TagsInput
      {...useInputProps(props)}
      placeholder={field.schema["x-placeholder"] ?? "Type or paste, then press Enter"}
      splitChars={["\n", "\t", ","]}
      value={asList(value).map(String)}
      onChange={(texts) => onChange(listOrCleared(field, texts))}
    />
  );
}

/** One text on each line: for thousands of them, and for those with commas or tabs within. */
export function LinesField(props: ListProps) {
  const { field, value, onChange } = props;
  const linesIn = (text: string) => text.split("\n").filter((line) => line.trim());
  return (
    <Textarea
      {...useInputProps(props)}
      {...useTyping(asList(value).join("\n"), (text) => onChange(listOrCleared(field, linesIn(text))))}
      placeholder={field.schema["x-placeholder"] ?? "One on each line"}
      rows={5}
      resize="vertical"
    />
  );
}

export function ChoicesField(props: ListProps) {
  const { field, value, onChange } = props;
  const choices = field.item.kind === "choice" ? field.item.choices : [];
  const positions = asList(value).map((item) => String(choices.findIndex((choice) => choice.value === item)));
  return (
    <MultiSelect
      {...useInputProps(props)}
      data={choices.map(({ label }, k) => ({ value: String(k), label }))}
      placeholder={positions.length ? undefined : placeholder(field, "None")}
      value={positions}
      onChange={(chosen) =>
        onChange(
          listOrCleared(
            field,
            chosen.map((k) => choices[Number(k)]?.value),
          ),
        )
      }
    />
  );
}

export function TupleField(props: FieldProps<FieldOf<"tuple">>) {
  const { field, path, value, onChange } = props;
  const parts = field.items.map((_, k) => asList(value)[k]);
  const { "aria-label": _, ...input } = useInputProps(props);
  const set = (next: unknown[]) => onChange(next.every((part) => part == null) ? cleared(field) : next);
  return (
    <Input.Wrapper {...input} labelElement="div">
      <Group grow gap="xs" mb={4}>
        {field.items.map((item, k) => {
          const name = item.label || (parts.length === 2 ? ["From", "To"][k] : `Value ${k + 1}`);
          return (
            <AnyField
              bare
              key={k}
              field={{
                ...item,
                label: `${field.label}: ${name}`,
                schema: { ...item.schema, "x-placeholder": name },
              }}
              path={childPath(path, k)}
              value={parts[k]}
              onChange={(part) => set(parts.with(k, part))}
            />
          );
        })}
      </Group>
    </Input.Wrapper>
  );
}

/** Names with a value each. The rows are kept apart from the value, in which two could not share a name. */
export function MapField(props: FieldProps<FieldOf<"map">>) {
  const { field, path, value, onChange } = props;
  const [rows, setRows] = useState(() => Object.entries(isValues(value) ? value : {}));
  const set = (next: typeof rows) => {
    setRows(next);
    onChange(Object.fromEntries(next.filter(([name]) => name)));
  };
  return (
    <Labelled {...props}>
      {rows.map(([name, item], k) => (
        <Group key={k} gap="xs" wrap="nowrap" align="start">
          <TextInput
            flex={1}
            aria-label={`${field.label}: name ${k + 1}`}
            placeholder="Name"
            value={name}
            onChange={({ target }) => set(rows.with(k, [target.value, item]))}
          />
          <div style={{ flex: 2 }}>
            <AnyField
              bare
              field={{ ...field.item, label: `${field.label}: value ${k + 1}` }}
              path={childPath(path, k)}
              value={item}
              onChange={(next) => set(rows.with(k, [name, next]))}
            />
          </div>
          <ActionIcon
            size="input-sm"
            aria-label={`Remove row ${k + 1}`}
            onClick={() => set(rows.toSpliced(k, 1))}
          >
            <X />
          </ActionIcon>
        </Group>
      ))}
      <Group>
        <Button
          variant="default"
          size="xs"
          leftSection={<Plus />}
          aria-label={`Add to ${field.label}`}
          onClick={() => set([...rows, ["", blank(field.item)]])}
        >
          Add
        </Button>
      </Group>
    </Labelled>
  );
}
