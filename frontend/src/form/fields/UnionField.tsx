import { Select, Stack } from "@mantine/core";
import { useState } from "react";
import { type FieldProps, placeholder, useInputProps } from "../context";
import classes from "../form.module.css";
import type { Field, FieldOf } from "../schema";
import { blank, cleared, fits, memberOf } from "../values";
import { AnyField } from "./AnyField";
import { Properties } from "./ObjectField";

export function UnionField(props: FieldProps<FieldOf<"union">>) {
  const { field, value, onChange } = props;
  const member = memberOf(field, value);
  const input = useInputProps(props);
  return (
    <Stack gap="sm">
      <Select
        {...input}
        description={member?.schema.description ?? input.description}
        data={Object.entries(field.members).map(([tag, { label }]) => ({ value: tag, label }))}
        placeholder={placeholder(field, "None")}
        clearable={field.nullable}
        allowDeselect={field.nullable}
        value={Object.keys(field.members).find((tag) => field.members[tag] === member) ?? null}
        onChange={(tag) => onChange(tag === null ? cleared(field) : blank(field.members[tag] as Field))}
      />
      {member && Object.keys(member.properties).length > 1 && (
        <div className={classes.nested}>
          <Properties {...props} key={member.label} field={member} />
        </div>
      )}
    </Stack>
  );
}

const SHAPES: Partial<Record<Field["kind"], string>> = {
  number: "A number",
  list: "A list of values",
  text: "Text",
  boolean: "Yes or no",
};

/** One list of the fixed words and the other shapes; choosing a shape brings up its control. */
export function EitherField(props: FieldProps<FieldOf<"either">>) {
  const { field, value, onChange } = props;
  const options = field.members.flatMap((member): { label: string; word?: unknown; member?: Field }[] => {
    if (member.kind === "choice") return member.choices.map(({ label, value }) => ({ label, word: value }));
    if (member.kind !== "constant")
      return [{ label: member.label || SHAPES[member.kind] || "Other", member }];
    const word = member.schema.const;
    return [{ label: member.schema["x-labels"]?.[String(word)] ?? String(word), word }];
  });
  // A shape that has no value yet cannot be told from the value.
  const [asked, setAsked] = useState(-1);
  const found = options.findIndex(({ word, member }) => (member ? fits(member, value) : word === value));
  const position = options[asked]?.member ? asked : found;
  const member = options[position]?.member;
  return (
    <Stack gap="xs">
      <Select
        {...useInputProps(props)}
        data={options.map(({ label }, k) => ({ value: String(k), label }))}
        placeholder={placeholder(field, "Not set")}
        clearable={field.nullable}
        allowDeselect={field.nullable}
        value={position < 0 ? null : String(position)}
        onChange={(chosen) => {
          const option = chosen === null ? undefined : options[Number(chosen)];
          setAsked(chosen === null ? -1 : Number(chosen));
          onChange(option?.member ? (blank(option.member) ?? null) : (option?.word ?? cleared(field)));
        }}
      />
      {member && (
        <AnyField
          bare
          field={{ ...member, label: `${field.label}: ${options[position]?.label}` }}
          path={member.kind === "object" ? props.path : `${props.path}/value`}
          value={fits(member, value) ? value : undefined}
          // The control stays while it is emptied to be typed anew.
          onChange={(next) => {
            setAsked(position);
            onChange(next);
          }}
        />
      )}
    </Stack>
  );
}
