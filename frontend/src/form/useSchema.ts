import { useQuery } from "@tanstack/react-query";
import { useCallback } from "react";
import { ApiError } from "@/api/errors";
import { FIXED } from "@/api/queryClient";
import { readSchema, type Schema } from "./schema";

type Definitions = Record<string, Schema>;

async function fetchDefinitions(): Promise<Definitions> {
  const response = await fetch("/openapi.json");
  if (!response.ok) throw ApiError.from(response.status, await response.text());
  // The labels and defaults that would mislead a generator of clients are set aside in "x-form".
  const restore = (_: string, node: { "x-form"?: Schema } | null) =>
    node?.["x-form"] ? { ...node, ...node["x-form"] } : node;
  return JSON.parse(await response.text(), restore).components.schemas;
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
