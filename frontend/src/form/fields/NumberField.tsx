import { TextInput } from "@mantine/core";
import { useTyping } from "@/ui/useTyping";
import { type FieldProps, placeholder, useInputProps } from "../context";
import { asList, cleared, listOrCleared } from "../values";

/** Text that is no number is sent as it is, and the service says what is wrong with it. */
const parseNumber = (text: string) => (Number.isFinite(Number(text)) ? Number(text) : text);

/** Unlike Mantine's NumberInput, this takes 1e-5, and never alters what was typed. */
export function NumberField(props: FieldProps) {
  const { field, value, onChange } = props;
  const usual = field.schema.default;
  // A default such as a normal quantile is shown rounded, and stays exact until something is typed.
  const rounded =
    typeof usual === "number" && !Number.isInteger(usual) ? Number(usual.toPrecision(4)) : usual;
  const fallback = field.nullable ? "Not set" : String(rounded ?? "");
  return (
    <TextInput
      {...useInputProps(props)}
      inputMode="decimal"
      autoComplete="off"
      placeholder={placeholder(field, fallback) ?? (props.bare ? field.label : undefined)}
      {...useTyping(String((value === usual ? rounded : value) ?? ""), (text) =>
        onChange(text.trim() ? parseNumber(text) : cleared(field)),
      )}
    />
  );
}

/** A list of numbers, as one line of text. */
export function NumbersField(props: FieldProps) {
  const { field, value, onChange } = props;
  const numbersIn = (text: string) => (text.match(/[^\s,;]+/g) ?? []).map(parseNumber);
  return (
    <TextInput
      {...useInputProps(props)}
      placeholder={field.schema["x-placeholder"] ?? "Numbers, separated by commas"}
      {...useTyping(asList(value).join(", "), (text) => onChange(listOrCleared(field, numbersIn(text))))}
    />
  );
}
