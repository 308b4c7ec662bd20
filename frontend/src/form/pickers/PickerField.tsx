import { type FieldProps, placeholder, useInputProps } from "../context";
import type { FieldOf } from "../schema";
import { asList, cleared, listOrCleared } from "../values";
import { Picker } from "./Picker";

/** `picked` is the field itself, or the item of a list. */
export function PickerField({ picked, ...props }: FieldProps & { picked: FieldOf<"picker"> }) {
  const { field, value, onChange } = props;
  const several = field.kind === "list";
  return (
    <Picker
      {...useInputProps(props)}
      key={picked.picker}
      kind={picked.picker}
      schema={picked.schema}
      most={several ? (field.schema.maxItems ?? Infinity) : 1}
      clearable={!field.required}
      placeholder={placeholder(field, "Optional") ?? "Choose"}
      value={asList(value).map(String)}
      onChange={(chosen) => onChange(several ? listOrCleared(field, chosen) : (chosen[0] ?? cleared(field)))}
    />
  );
}
