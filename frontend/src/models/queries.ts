import type { MethodResponse } from "openapi-fetch";
import { api, byId, type http, type Schemas } from "@/api/client";
import { counted, number } from "@/ui/format";

/** As the client gives it, which reads tuples as lists. */
export type Model = MethodResponse<typeof http, "get", "/models/{id}">;

export type ModelCard = Model["card"];

export const useModel = (id: string) => api.useQuery("get", "/models/{id}", byId(id));

/** To three decimals, as in the result that made the model. */
export const measure = (value: number) => (Math.abs(value) < 10 ? value.toFixed(3) : number(value));

export const interval = ({ lower, upper }: Schemas["Estimate"]) =>
  lower === null || upper === null ? "" : `95% CI ${measure(lower)} to ${measure(upper)}`;

/** With competing events, a model's curve is the chance of escaping one of them, which is not survival. */
export const curveName = ({ outcome }: ModelCard) =>
  outcome.competing_events ? `Free of ${outcome.name}` : "Survival";

/** For two classes, C only repeats the AUC. */
export const shownEstimates = ({ performance, outcome }: ModelCard) =>
  performance.filter(({ metric }) => !(outcome.classes && metric === "c_index"));

export function predictorCount({ predictors, n_genes }: ModelCard): string {
  const clinical = predictors.filter(({ type }) => type !== "gene").length;
  return (
    [n_genes && counted(n_genes, "gene"), clinical && counted(clinical, "clinical variable")]
      .filter(Boolean)
      .join(" and ") || "None"
  );
}
