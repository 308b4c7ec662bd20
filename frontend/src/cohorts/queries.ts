import { allOf, api, type Schemas } from "@/api/client";
import { useProject } from "@/projects/project";
import { untilFinished, WATCHING } from "@/tasks/queries";
import { counted } from "@/ui/format";

export type Cohort = Schemas["CohortInfo"];

/** Follows an import until it ends. */
export const useCohort = (id: string | undefined) =>
  api.useQuery(
    "get",
    "/cohorts/{id}",
    { params: { path: { id: id ?? "" }, query: WATCHING } },
    { enabled: Boolean(id), staleTime: 60_000, refetchInterval: (query) => untilFinished(query) },
  );

export const useCohorts = () => api.useQuery("get", "/projects/{id}/cohorts", allOf(useProject().id));

export function cohortSize({ n_patients, n_genes, endpoints: [first] }: Cohort): string {
  const parts = [
    n_patients && counted(n_patients, "patient"),
    first && counted(first.events, "event"),
    n_genes && counted(n_genes, "gene"),
  ];
  return parts.filter(Boolean).join(" · ");
}
