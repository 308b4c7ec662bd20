/** The calculator's form, made from a model's card, and the request that its values stand for. */

import type { Schemas } from "@/api/client";
import { readSchema, type Schema, type Values } from "@/form/schema";
import { asList } from "@/form/values";
import { counted, number } from "@/ui/format";
import { readPasted } from "./pasted";
import { curveName, type ModelCard } from "./queries";

const MOST_GENE_INPUTS = 20;
const CURVE_POINTS = 800;

const genesArePasted = (card: ModelCard) =>
  card.n_genes > MOST_GENE_INPUTS || (card.n_genes > 0 && card.transforms > 0);

// By position, since a predictor may have any name, that of another field too.
const inputs = (card: ModelCard) =>
  card.predictors
    .filter(({ type }) => type !== "gene" || !genesArePasted(card))
    .map((predictor, k) => [`input${k}`, predictor] as const);

export function patientForm(card: ModelCard) {
  const properties: Record<string, Schema> = {};
  for (const [key, { name, levels, limits }] of inputs(card)) {
    properties[key] = levels
      ? {
          title: name,
          enum: levels,
          "x-labels": Object.fromEntries(levels.map((level) => [level, level])),
          "x-placeholder": "Choose",
        }
      : {
          title: name,
          type: "number",
          description: limits ? `In training: ${limits.map(number).join(" to ")}` : undefined,
        };
  }
  if (genesArePasted(card)) {
    properties.genes = {
      title: "Expression values",
      type: "string",
      description: `Paste two columns: each gene and this patient's value. The model reads ${counted(card.n_genes, "gene")}, and ignores others.`,
      "x-multiline": true,
    };
    if (card.transforms > 0) {
      properties.raw = {
        title: "The values are as imported",
        type: "boolean",
        description: "Repeat the steps that prepared the training cohort, such as a logarithm.",
      };
    }
  }
  if (card.predicts_survival) {
    const { horizon, unit } = card.outcome;
    properties.times = {
      title: `${curveName(card)} at${unit ? ` (${unit})` : " times"}`,
      items: { type: "number" },
      default: horizon ? [horizon >= 100 ? Math.round(horizon) : Number(horizon.toPrecision(3))] : [],
    };
  }
  if (card.risk_groups.length > 1)
    properties.risk_groups = { title: "Risk groups", enum: card.risk_groups, default: card.risk_groups[0] };
  return readSchema({ properties });
}

/** The times that the user asked for come first, and then those of the curve. */
export function patientRequest(card: ModelCard, given: Values) {
  const values = Object.fromEntries([
    ...readPasted(String(given.genes ?? ""), [1]),
    ...inputs(card)
      .filter(([key]) => given[key] !== undefined)
      .map(([key, { name }]) => [name, given[key]]),
  ]);
  if (Object.keys(values).length === 0) throw new Error("Enter this patient's values first.");
  const asked = asList(given.times ?? patientForm(card).properties.times?.schema.default) as number[];
  const end = card.predicts_survival ? card.outcome.last_time : null;
  const curve = end ? Array.from({ length: CURVE_POINTS + 1 }, (_, k) => end * (k / CURVE_POINTS)) : [];
  const risk_groups = given.risk_groups ?? card.risk_groups[0];
  const body = {
    samples: [{ id: "patient", values }],
    times: [...asked, ...curve],
    raw: given.raw,
    risk_groups,
  };
  return { body: body as Schemas["ScoreRequest"], asked: asked.length };
}
