import { ApiError } from "@/api/errors";
import { type Field, isScalar, isValues } from "./schema";
import { applies, memberOf, shown } from "./values";

type Location = (string | number)[];

/** Messages by the path of their control, such as "learners/0/steps". The form as a whole is "". */
export type Errors = Record<string, string>;

export const childPath = (path: string, key: string | number) => (path ? `${path}/${key}` : String(key));

export const hasErrorUnder = (errors: Errors, path: string) =>
  Object.keys(errors).some((known) => known === path || known.startsWith(`${path}/`));

/** Pydantic speaks of strings, lists and inputs, which a form does not show. */
function sentence(message: string) {
  if (/^Field required|should have at least 1 /.test(message)) return "This is needed.";
  const plain = message
    .replace(/^(Input|String|List) should/, "This should")
    .replace(/(, unable to parse| after validation).*/, "");
  return plain.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, ".");
}

/** Puts each fault of a refusal at the nearest control. `within` is where the form's values stood in the request. */
export function placeErrors(
  root: Field,
  values: unknown,
  error: Error | null,
  within: Location = [],
): Errors {
  if (!error) return {};
  if (!(error instanceof ApiError) || error.fields.length === 0) return { "": error.message };
  const errors: Errors = {};
  for (const { path, message } of error.fields) {
    const ours = within.every((step, k) => path[k] === step);
    errors[ours ? controlAt(root, values, path.slice(within.length), "") : ""] ??= sentence(message);
  }
  return errors;
}

function controlAt(field: Field, given: unknown, [key, ...rest]: Location, path: string): string {
  const value = shown(field, given);
  const parent = field.kind === "union" ? memberOf(field, value) : field;
  if (key === undefined) return path;
  if (parent?.kind === "object") {
    const values = isValues(value) ? value : {};
    const property = parent.properties[key];
    if (!property || property.kind === "constant" || !applies(parent, String(key), values)) return path;
    return controlAt(property, values[key], rest, childPath(path, key));
  }
  if (
    parent?.kind === "list" &&
    !isScalar(parent.item) &&
    parent.item.kind !== "list" &&
    Array.isArray(value)
  ) {
    return controlAt(parent.item, value[Number(key)], rest, childPath(path, key));
  }
  return path;
}
