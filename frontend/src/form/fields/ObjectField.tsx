import { Stack } from "@mantine/core";
import { useContext } from "react";
import { Fold } from "@/ui/Fold";
import { ColumnsContext, ErrorsContext, type FieldProps } from "../context";
import { childPath, hasErrorUnder } from "../errors";
import classes from "../form.module.css";
import { type Field, type FieldOf, isScalar, isValues, itemOf, type Values } from "../schema";
import { applies, blank, cleared, shown, withValue } from "../values";
import { AnyField } from "./AnyField";
import { Labelled } from "./Labelled";
import { SwitchField } from "./simple";

type Props = FieldProps<FieldOf<"object">>;

const isNarrow = (field: Field) =>
  (isScalar(field) && !field.schema["x-multiline"]) ||
  ["boolean", "tuple"].includes(field.kind) ||
  (field.kind === "list" && field.item.schema["x-picker"] === "level") ||
  (field.kind === "list" &&
    (field.item.kind === "number" || (field.schema.maxItems ?? 99) < 5) &&
    isScalar(field.item));

/** The controls of an object, with the advanced ones folded away. */
export function Properties({ field, path, value, onChange, omit = [] }: Props & { omit?: string[] }) {
  const errors = useContext(ErrorsContext);
  const around = useContext(ColumnsContext);
  const values = isValues(value) ? value : {};
  const entries = Object.entries(field.properties).filter(
    ([name, { kind }]) => kind !== "constant" && !omit.includes(name) && applies(field, name, values),
  );
  const advanced = entries.filter(([, { schema }]) => schema["x-advanced"]);
  const isSet = ([name, { schema }]: [string, Field]) =>
    values[name] !== undefined && JSON.stringify(values[name]) !== JSON.stringify(schema.default ?? null);
  const changed = advanced.filter(isSet).length;

  const grid = (shownEntries: typeof entries) => (
    <div className={classes.grid}>
      {shownEntries.map(([name, property]) => (
        <div
          key={name}
          className={isNarrow(property) && !property.schema["x-wide"] ? undefined : classes.wide}
        >
          <AnyField
            field={property}
            path={childPath(path, name)}
            value={shown(property, values[name])}
            onChange={(next) => onChange(withValue(field, values, name, next))}
          />
        </div>
      ))}
    </div>
  );

  if (entries.length === 0) return null;
  return (
    <ColumnsContext value={[...chosenColumns(field, values), ...around]}>
      <Stack gap="sm">
        {grid(entries.filter((entry) => !advanced.includes(entry)))}
        {advanced.length > 0 && (
          <Fold
            label={`${path ? "Settings" : "More options"}${changed ? ` (${changed} set)` : ""}`}
            forced={advanced.some(([name]) => hasErrorUnder(errors, childPath(path, name)))}
          >
            {grid(advanced)}
          </Fold>
        )}
      </Stack>
    </ColumnsContext>
  );
}

function chosenColumns({ properties }: FieldOf<"object">, values: Values): [string, string][] {
  return Object.entries(properties).flatMap(([name, property]) => {
    const picked = itemOf(property);
    const column = [values[name]].flat()[0];
    const isColumn = picked.kind === "picker" && ["column", "variable"].includes(picked.picker);
    return isColumn && typeof column === "string" ? [[name, column] as [string, string]] : [];
  });
}

/** An object within another. One that may be null has a switch. */
export function ObjectField(props: Props) {
  const { field, value, onChange } = props;
  const body = (
    <div className={classes.nested}>
      <Properties {...props} />
    </div>
  );
  if (!field.nullable) return <Labelled {...props}>{body}</Labelled>;
  return (
    <Stack gap="sm">
      <SwitchField {...props} onChange={(on) => onChange(on ? blank(field) : cleared(field))} />
      {Boolean(value) && Object.keys(field.properties).length > 0 && body}
    </Stack>
  );
}
