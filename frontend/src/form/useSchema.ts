import { useQuery } from "@tanstack/react-query";
import { useCallback } from "react";
import { ApiError } from "@/api/errors";
import { FIXED } from "@/api/queryClient";
import { readSchema, type Schema } from "./schema";

type Definitions = Record<string, Schema>;

async function fetchDefinitions(): Promise<Definitions> {
  const response = await fetch("/openapi.json");
  if (!response.ok) throw ApiError.from(response.status, await response.text());
  // Where a generated client would take a label for the name of a class, the label is in "x-title".
  const labelled = (_: string, node: Record<string, unknown> | null) =>
    node?.["x-title"] ? { ...node, title: node["x-title"] } : node;
  return JSON.parse(await response.text(), labelled).components.schemas;
}

/** The fields of one of the API's request bodies. `hints`, a constant, adds to its properties' schemas. */
export function useSchema(name: string, hints?: Definitions) {
  const select = useCallback(
    (definitions: Definitions) => {
      // A shape that is both sent and received may be described twice.
      const schema = definitions[`${name}-Input`] ?? definitions[name] ?? {};
      const properties = Object.entries(schema.properties ?? {}).map(([key, own]) => [
        key,
        { ...own, ...hints?.[key] },
      ]);
      return readSchema({ ...schema, properties: Object.fromEntries(properties) }, definitions);
    },
    [name, hints],
  );
  return useQuery({ queryKey: ["openapi"], queryFn: fetchDefinitions, select, gcTime: Infinity, ...FIXED });
}
