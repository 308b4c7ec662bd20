/** The parts of a model's card. */

import { Table } from "@mantine/core";
import { useMemo } from "react";
import { useAnalysis } from "@/analyses/queries";
import { readSchema, type Values } from "@/form/schema";
import { applies } from "@/form/values";
import { useProject } from "@/projects/project";
import type { Heading } from "@/table/columns";
import { DataTable } from "@/table/DataTable";
import { counted, dateTime, formatValue, humanise, number } from "@/ui/format";
import { TextLink } from "@/ui/links";
import { Panel } from "@/ui/Page";
import { type Model, type ModelCard, predictorCount } from "./queries";

function describeOutcome({ outcome: { name, classes, last_time, horizon, landmark, unit } }: ModelCard) {
  const time = (value: number) => `${number(value)} ${unit ?? ""}`.trim();
  const parts = [
    name,
    classes && `${classes[1]} against ${classes[0]}`,
    landmark && `from a landmark at ${time(landmark)}`,
    last_time && `followed for up to ${time(last_time)}`,
    horizon && `validated at ${time(horizon)}`,
  ];
  return parts.filter(Boolean).join(", ");
}

function describeTraining({ data }: ModelCard) {
  if (!data) return "";
  const parts = [
    counted(data.n, "patient"),
    data.events !== null && counted(data.events, "event"),
    data.sampled_by_outcome && "sampled by outcome",
  ];
  return `${data.cohorts.join(", ")}: ${parts.filter(Boolean).join(", ")}`;
}

/** As it would be typed: 0.05, not 0.0500. */
const setting = (value: unknown) =>
  typeof value === "number"
    ? number(value).replace(/(\.\d*[1-9])0+(?=e|$)|\.0+(?=e|$)/, "$1")
    : formatValue(value, "number");

/** In the words of the learner's own form. */
function useSettings({ learner, settings }: ModelCard) {
  const signature = useAnalysis("signature");
  const learners = signature && readSchema(signature.params_schema).properties.learners;
  const form =
    learners?.kind === "list" && learners.item.kind === "union" ? learners.item.members[learner] : undefined;
  return (values: Values) =>
    signature &&
    Object.entries(values)
      .filter(
        ([name, value]) =>
          name !== "name" &&
          (!form || applies(form, name, { ...settings, ...values })) &&
          value !== null &&
          (typeof value !== "object" || (Array.isArray(value) && value.length > 0)),
      )
      .map(([name, value]) => {
        const field = form?.properties[name];
        const choice = field?.kind === "choice" && field.choices.find((known) => known.value === value);
        return `${field?.label ?? humanise(name)}: ${choice ? choice.label : setting(value)}`;
      })
      .join("; ");
}

export function Facts({ model: { card, task_id, created_at } }: { model: Model }) {
  const { params } = useProject();
  const worded = useSettings(card);
  const facts = {
    "Trained on": describeTraining(card),
    Outcome: describeOutcome(card),
    Predictors: predictorCount(card),
    Settings: worded(card.settings),
    "Values used in the fit": worded(card.tuned),
    Method: card.methods,
    "Its file": card.holds_patient_values
      ? "Holds values of single training patients, without their ids"
      : "Holds no values of single patients",
    Added: task_id ? (
      <TextLink to="/projects/$projectId/results/$taskId" params={{ ...params, taskId: task_id }}>
        By the analysis of {dateTime(created_at)}
      </TextLink>
    ) : (
      dateTime(created_at)
    ),
  };
  return (
    <Panel title="Model card">
      <Table borderColor="var(--line)" horizontalSpacing={0}>
        <Table.Tbody>
          {Object.entries(facts).map(
            ([label, fact]) =>
              fact && (
                <Table.Tr key={label}>
                  <Table.Th scope="row" w={160} fw={500} c="dimmed" style={{ verticalAlign: "top" }}>
                    {label}
                  </Table.Th>
                  <Table.Td>{fact}</Table.Td>
                </Table.Tr>
              ),
          )}
        </Table.Tbody>
      </Table>
    </Panel>
  );
}

const HEADINGS: Heading[] = [
  { name: "name", label: "Predictor", format: "text" },
  { name: "type", label: "Type", format: "text" },
  { name: "values", label: "Values in training", format: "text" },
];

const trainingValues = ({ levels, limits }: ModelCard["predictors"][number]) =>
  levels?.join(", ") ?? limits?.map(number).join(" to ");

export function Predictors({ card }: { card: ModelCard }) {
  const rows = useMemo(
    () => card.predictors.map((p) => ({ name: p.name, type: humanise(p.type), values: trainingValues(p) })),
    [card],
  );
  return (
    <Panel
      title="Predictors"
      description={
        !card.all_predictors_listed &&
        `The leading ones of ${counted(card.n_genes, "gene")}. The model's file holds them all.`
      }
    >
      <DataTable label="Predictors" headings={HEADINGS} rows={rows} />
    </Panel>
  );
}
