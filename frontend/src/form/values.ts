/** A form's values are sparse: what the user has not touched stays undefined, and takes its default. */

import { type Field, type FieldOf, isValues, type Values } from "./schema";

export const shown = (field: Field, value: unknown) => (value === undefined ? field.schema.default : value);

/** What a cleared control sends: null only where leaving it out would mean something else. */
export const cleared = ({ nullable, required, schema }: Field) =>
  nullable && (required || (schema.default ?? null) !== null) ? null : undefined;

/** The value of a part that has just been added or switched on. */
export function blank(field: Field): unknown {
  if (field.schema.default !== undefined && field.schema.default !== null) return field.schema.default;
  switch (field.kind) {
    case "constant":
      return field.schema.const;
    case "object": {
      const constants = Object.entries(field.properties).filter(([, { kind }]) => kind === "constant");
      return Object.fromEntries(constants.map(([name, { schema }]) => [name, schema.const]));
    }
    case "union":
      return blank(Object.values(field.members)[0] as Field);
    case "list":
      return [];
    case "map":
      return {};
    default:
      return undefined;
  }
}

export const memberOf = (field: FieldOf<"union">, value: unknown) =>
  isValues(value) ? field.members[String(value[field.tag])] : undefined;

/** Whether a value has the shape of one branch of an `either`. */
export function fits(field: Field, value: unknown): boolean {
  switch (field.kind) {
    case "constant":
      return value === field.schema.const;
    case "choice":
      return field.choices.some((choice) => choice.value === value);
    case "list":
    case "tuple":
      return Array.isArray(value);
    case "object":
      return isValues(value) && Object.keys(value).every((name) => name in field.properties);
    case "union":
    case "map":
      return isValues(value);
    case "number":
    case "boolean":
      return typeof value === field.kind;
    default:
      return typeof value === "string";
  }
}

/** A field that takes one value or several is always edited as a list. */
export const asList = (value: unknown): unknown[] =>
  Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];

export const listOrCleared = (field: Field, items: unknown[]) =>
  items.length === 0 && field.nullable ? cleared(field) : items;

export function applies({ properties }: FieldOf<"object">, name: string, values: Values): boolean {
  return Object.entries(properties[name]?.schema["x-when"] ?? {}).every(([sibling, wanted]) => {
    const value = properties[sibling] && shown(properties[sibling], values[sibling]);
    const isSet = value !== false && asList(value).length > 0;
    return typeof wanted === "boolean" ? isSet === wanted : wanted.includes(value);
  });
}

/** Sets one property, and forgets those that the change hides: nothing unseen may be sent. */
export function withValue(field: FieldOf<"object">, values: Values, name: string, value: unknown): Values {
  const next = { ...values, [name]: value };
  return Object.fromEntries(Object.entries(next).filter(([known]) => applies(field, known, next)));
}
