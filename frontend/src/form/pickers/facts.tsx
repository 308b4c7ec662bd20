/** What the pickers know of the data that a form is about. */

import { createContext, type ReactNode } from "react";
import { useCohort } from "@/cohorts/queries";
import { isValues } from "../schema";
import { asList } from "../values";

export interface ColumnFacts {
  name: string;
  type: string;
  /** Its distinct values, where they are few. */
  levels?: string[] | null;
}

export interface Facts {
  columns: ColumnFacts[];
  endpoints: { name: string; events: number; sources?: string[] }[];
  /** The cohort whose genes can be searched. */
  genesOf?: string;
}

export const FactsContext = createContext<Facts>({ columns: [], endpoints: [] });

/** `steps` are those that the form itself applies first, and which may add columns. */
export function CohortFacts({ id, steps, children }: { id?: string; steps?: unknown; children: ReactNode }) {
  const cohort = useCohort(id).data;
  const columns = new Map<string, ColumnFacts>(cohort?.columns.map((column) => [column.name, column]));
  for (const { into } of asList(steps).filter(isValues)) {
    if (into && typeof into === "string") columns.set(into, { name: into, type: "made by a step" });
  }
  const facts = {
    columns: [...columns.values()],
    endpoints: cohort?.endpoints ?? [],
    genesOf: cohort?.n_genes ? id : undefined,
  };
  return <FactsContext value={facts}>{children}</FactsContext>;
}
