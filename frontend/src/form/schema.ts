/** Reads the JSON schema of a set of options as a tree of fields, each of a kind that has a control. */

import type { LibraryKind } from "@/library/files";
import { humanise } from "@/ui/format";

export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  type?: string | string[];
  format?: string;
  title?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  discriminator?: { propertyName: string };
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  items?: Schema;
  prefixItems?: Schema[];
  maxItems?: number;
  "x-picker"?: string;
  "x-advanced"?: boolean;
  "x-labels"?: Record<string, string>;
  /** A field of models that takes only classifiers. */
  "x-classifiers"?: boolean;
  /** A field of models, which are judged against a survival endpoint whatever they predict. */
  "x-survival"?: boolean;
  "x-column"?: string;
  "x-column-type"?: "number" | "category";
  "x-library"?: LibraryKind;
  "x-multiline"?: boolean;
  "x-placeholder"?: string;
  /** Takes a row of its own. */
  "x-wide"?: boolean;
  /** The field applies only while each of these siblings has one of the values, any (true) or none (false). */
  "x-when"?: Record<string, unknown[] | boolean>;
}

export interface Choice {
  value: unknown;
  label: string;
}

type Shape =
  | { kind: "constant" | "boolean" | "number" | "text" | "json" }
  | { kind: "choice"; choices: Choice[] }
  | { kind: "picker"; picker: string }
  | { kind: "list"; item: Field }
  | { kind: "map"; item: Field }
  | { kind: "tuple"; items: Field[] }
  | { kind: "object"; properties: Record<string, Field> }
  /** Objects that the constant in their property `tag` tells apart. */
  | { kind: "union"; tag: string; members: Record<string, FieldOf<"object">> }
  /** Shapes that only their JSON type tells apart, such as a word or a list of numbers. */
  | { kind: "either"; members: Field[] };

export type Field = Shape & {
  label: string;
  required: boolean;
  nullable: boolean;
  /** With its reference followed and its null branch taken out. */
  schema: Schema;
};

export type FieldOf<Kind extends Field["kind"]> = Field & { kind: Kind };

export type Values = Record<string, unknown>;

export const isValues = (value: unknown): value is Values =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isScalar = ({ kind }: Field) => ["number", "text", "choice", "picker"].includes(kind);

/** A list's item, or any other field itself. */
export const itemOf = (field: Field) => (field.kind === "list" ? field.item : field);

const MOST_DEPTH = 12;

/** `definitions` holds what `$ref`s name, by the last part of their path. */
export function readSchema(root: Schema, definitions = root.$defs ?? {}): FieldOf<"object"> {
  function follow({ $ref, ...own }: Schema): Schema {
    return $ref ? { ...follow(definitions[$ref.split("/").at(-1) ?? ""] ?? {}), ...own } : own;
  }

  function read(raw: Schema, name: string, required: boolean, depth: number): Field {
    let schema = follow(raw);
    let nullable = false;
    if (schema.anyOf && !schema["x-picker"]) {
      const { anyOf, ...own } = schema;
      const members = anyOf.filter((member) => member.type !== "null").map(follow);
      nullable = members.length < anyOf.length;
      const only = members.length === 1 ? members[0] : members.find((list) => isListOfOthers(list, members));
      schema = only ? { ...only, ...own } : { ...own, anyOf: members };
    } else if (schema.anyOf) {
      nullable = schema.anyOf.some((member) => member.type === "null");
    }
    return { ...shape(schema, depth), label: schema.title ?? humanise(name), required, nullable, schema };
  }

  /** `str | list[str]` needs only the list's control. */
  function isListOfOthers(list: Schema, members: Schema[]) {
    const item = list.items && follow(list.items);
    return (
      item &&
      members.every(
        (m) => m === list || (m.type === item.type && m["x-picker"] === item["x-picker"] && !m.const),
      )
    );
  }

  function shape(schema: Schema, depth: number): Shape {
    // What describes a list's or a union's values is written on the field, and belongs to its parts.
    const { "x-labels": labels, "x-column": column, "x-column-type": columnType } = schema;
    const inherited = Object.entries({ "x-labels": labels, "x-column": column, "x-column-type": columnType });
    const part = (raw: Schema) =>
      read({ ...Object.fromEntries(inherited.filter(([, hint]) => hint)), ...raw }, "", true, depth + 1);

    if (depth > MOST_DEPTH) return { kind: "json" };
    if (schema["x-picker"] && !schema.items) return { kind: "picker", picker: schema["x-picker"] };
    if (schema.const !== undefined) return { kind: "constant" };
    if (schema.enum) {
      const label = (value: unknown) => labels?.[String(value)] ?? humanise(String(value));
      return { kind: "choice", choices: schema.enum.map((value) => ({ value, label: label(value) })) };
    }
    const branches = (schema.oneOf ?? schema.anyOf)?.map(part);
    if (branches) return unionOf(branches, schema.discriminator?.propertyName);
    if (schema.prefixItems) return { kind: "tuple", items: schema.prefixItems.map(part) };
    if (schema.items) return { kind: "list", item: part(schema.items) };
    if (schema.properties) {
      const properties = Object.entries(schema.properties).map(([name, raw]) => [
        name,
        read(raw, name, schema.required?.includes(name) ?? false, depth + 1),
      ]);
      return { kind: "object", properties: Object.fromEntries(properties) };
    }
    if (isValues(schema.additionalProperties))
      return { kind: "map", item: part(schema.additionalProperties) };
    if (schema.type === "boolean") return { kind: "boolean" };
    if (schema.type === "number" || schema.type === "integer") return { kind: "number" };
    return { kind: schema.type === "string" ? "text" : "json" };
  }

  return read({ properties: {}, ...root }, "", true, 0) as FieldOf<"object">;
}

function unionOf(branches: Field[], tag: string | undefined): Shape {
  const objects = branches.filter((branch) => branch.kind === "object");
  if (tag && objects.length === branches.length) {
    const members = objects.map((member) => [String(member.properties[tag]?.schema.const), member]);
    return { kind: "union", tag, members: Object.fromEntries(members) };
  }
  if (branches.every((branch) => branch.kind === "number")) return { kind: "number" };
  return { kind: "either", members: branches };
}
