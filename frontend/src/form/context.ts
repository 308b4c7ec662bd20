import { createContext, useContext } from "react";
import type { Errors } from "./errors";
import type { Field } from "./schema";

export interface FieldProps<F extends Field = Field> {
  field: F;
  path: string;
  /** Already the default where the user has set nothing. */
  value: unknown;
  onChange: (value: unknown) => void;
  /** For a control in a row of others: its label is read out, and not shown. */
  bare?: boolean;
}

export const ErrorsContext = createContext<Errors>({});

/** The columns chosen in the objects around a control, by field name, the nearest first. */
export const ColumnsContext = createContext<[field: string, column: string][]>([]);

/** The label, help and error of one of Mantine's inputs. */
export function useInputProps({ field, path, bare }: Pick<FieldProps, "field" | "path" | "bare">) {
  const error = useContext(ErrorsContext)[path];
  if (bare) return { "aria-label": field.label, error };
  return { label: field.label, description: field.schema.description, error };
}

export const placeholder = ({ schema, required }: Field, otherwise: string) =>
  schema["x-placeholder"] ?? (required ? undefined : otherwise);
