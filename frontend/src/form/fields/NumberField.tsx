import { TextInput } from "@mantine/core";
import { useState } from "react";
import { type FieldProps, placeholder, useInputProps } from "../context";
import { cleared } from "../values";

/** Text that is no number is sent as it is, and the service says what is wrong with it. */
export const parseNumber = (text: string) => (Number.isFinite(Number(text)) ? Number(text) : text);

/** Unlike Mantine's NumberInput, this takes 1e-5, and never alters what was typed. */
export function NumberField(props: FieldProps) {
  const { field, value, onChange } = props;
  const [typed, setTyped] = useState<string | null>(null);
  const fallback = field.nullable ? "Not set" : String(field.schema.default ?? "");
  return (
    <TextInput
      {...useInputProps(props)}
      inputMode="decimal"
      autoComplete="off"
      placeholder={placeholder(field, fallback) ?? (props.bare ? field.label : undefined)}
      value={typed ?? String(value ?? "")}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(target.value.trim() ? parseNumber(target.value) : cleared(field));
      }}
      onBlur={() => setTyped(null)}
    />
  );
}
