import { JsonInput, Select, Switch, Textarea, TextInput } from "@mantine/core";
import { type FieldProps, placeholder, useInputProps } from "../context";
import type { FieldOf } from "../schema";
import { cleared } from "../values";

export function BooleanField(props: FieldProps) {
  const { field, value, onChange } = props;
  if (field.nullable) {
    const choices = [
      { value: true, label: "Yes" },
      { value: false, label: "No" },
    ];
    return <ChoiceField {...props} field={{ ...field, kind: "choice", choices }} />;
  }
  return <SwitchField {...props} value={value === true} onChange={onChange} />;
}

export function SwitchField(props: FieldProps) {
  return (
    <Switch
      {...useInputProps(props)}
      checked={Boolean(props.value)}
      onChange={({ target }) => props.onChange(target.checked)}
    />
  );
}

export function TextField(props: FieldProps) {
  const { field, value, onChange } = props;
  const shared = {
    ...useInputProps(props),
    placeholder: field.schema["x-placeholder"] ?? (field.nullable ? "Not set" : undefined),
    value: String(value ?? ""),
    onChange: ({ target }: { target: { value: string } }) =>
      onChange(target.value || (field.nullable ? cleared(field) : "")),
  };
  if (field.schema["x-multiline"]) return <Textarea {...shared} rows={5} resize="vertical" />;
  return <TextInput {...shared} type={field.schema.format === "date" ? "date" : "text"} />;
}

export function ChoiceField(props: FieldProps<FieldOf<"choice">>) {
  const { field, value, onChange } = props;
  const position = field.choices.findIndex((choice) => choice.value === value);
  return (
    <Select
      {...useInputProps(props)}
      data={field.choices.map(({ label }, k) => ({ value: String(k), label }))}
      placeholder={placeholder(field, "Not set")}
      clearable={field.nullable}
      allowDeselect={field.nullable}
      value={position < 0 ? null : String(position)}
      onChange={(chosen) => onChange(chosen === null ? cleared(field) : field.choices[Number(chosen)]?.value)}
    />
  );
}

export function JsonField(props: FieldProps) {
  const parse = (text: string) => {
    try {
      return JSON.parse(text);
    } catch {
      return text || undefined;
    }
  };
  return (
    <JsonInput
      {...useInputProps(props)}
      rows={4}
      validationError="This is not valid JSON."
      defaultValue={JSON.stringify(props.value, null, 2)}
      onChange={(text) => props.onChange(parse(text))}
    />
  );
}
