import { type FieldOf, itemOf, type Values } from "@/form/schema";
import { asList } from "@/form/values";

/** What a link can fill in. It stands in the address, so it holds ids and never a patient's data. */
export interface Preset {
  cohort?: string;
  model?: string;
  task?: string;
  steps?: object[];
  /** A task whose parameters to start from. */
  from?: string;
}

/** The first property that picks this kind of thing, alone or in a list. */
export function pickerOf({ properties }: FieldOf<"object">, kind: string) {
  return Object.entries(properties).find(([, field]) => {
    const picked = itemOf(field);
    return picked.kind === "picker" && picked.picker === kind;
  });
}

export function presetValues(field: FieldOf<"object">, preset: Preset): Values {
  const values: Values = preset.steps && field.properties.steps ? { steps: preset.steps } : {};
  for (const kind of ["cohort", "model", "task"] as const) {
    const [name, property] = pickerOf(field, kind) ?? [];
    if (name && preset[kind]) values[name] = property?.kind === "list" ? [preset[kind]] : preset[kind];
  }
  return values;
}

export const chosenIds = (field: FieldOf<"object">, values: Values, kind: string) =>
  asList(values[pickerOf(field, kind)?.[0] ?? ""]).map(String);
