/** What each kind of picker offers. */

import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { useContext } from "react";
import { allOf, api } from "@/api/client";
import { FIXED } from "@/api/queryClient";
import { cohortSize, useCohorts } from "@/cohorts/queries";
import { useLibraryOffer } from "@/library/files";
import { useProject } from "@/projects/project";
import { bytes, counted, dateTime, humanise } from "@/ui/format";
import { ColumnsContext } from "../context";
import type { Schema } from "../schema";
import { type ColumnFacts, FactsContext } from "./facts";

export interface Option {
  value: string;
  label: string;
  detail?: string;
}

interface Offer {
  options: Option[];
  /** Whether a name that is not listed may be typed. The service has the last word on it. */
  open?: boolean;
  placeholder?: string;
  /** Shown when there is nothing to choose. */
  nothing: string;
}

export type UseOffer = (picker: string, schema: Schema, search: string) => Offer;

const named = (name: string, detail?: string): Option => ({ value: name, label: name, detail });

const useUsableCohorts: UseOffer = () => {
  const items = useCohorts().data?.items ?? [];
  const usable = items.filter(({ status }) => status !== "failed" && status !== "cancelled");
  return {
    options: usable.map((c) => ({ value: c.id, label: c.name, detail: cohortSize(c) })),
    nothing: "No cohort found",
  };
};

const useModels: UseOffer = () => {
  const items = api.useQuery("get", "/projects/{id}/models", allOf(useProject().id)).data?.items ?? [];
  const options = items.map((m) => ({
    value: m.id,
    label: m.name,
    detail: `${m.card.title} · ${dateTime(m.created_at)}`,
  }));
  return { options, nothing: "No model found. A signature or a Cox model makes one." };
};

const useTasks: UseOffer = () => {
  const params = { path: { id: useProject().id }, query: { limit: 1000, status: "succeeded" as const } };
  const items = api.useQuery("get", "/projects/{id}/tasks", { params }).data?.items ?? [];
  const options = items.map((t) => ({ value: t.id, label: t.name, detail: t.message ?? undefined }));
  return { options, nothing: "No result found" };
};

const useFiles: UseOffer = () => {
  const items = api.useQuery("get", "/projects/{id}/files", allOf(useProject().id)).data?.items ?? [];
  const options = items.map((f) => ({
    value: f.id,
    label: f.name,
    detail: `${bytes(f.size)} · ${dateTime(f.created_at)}`,
  }));
  return { options, nothing: "No file found. Upload one under Files." };
};

const useEndpoints: UseOffer = () => {
  const { endpoints } = useContext(FactsContext);
  const options = endpoints.map(({ name, events }) => named(name, counted(events, "event")));
  return { options, placeholder: endpoints[0]?.name, nothing: "No endpoint found" };
};

const SUITS = {
  number: (column: ColumnFacts) => column.type !== "category",
  category: (column: ColumnFacts) => column.type !== "number" || Boolean(column.levels),
};

const describeColumn = ({ type, levels }: ColumnFacts) =>
  levels && (type === "category" || levels.length <= 6) ? levels.slice(0, 8).join(", ") : humanise(type);

const useVariables: UseOffer = (picker, schema, search) => {
  const { columns, endpoints, genesOf } = useContext(FactsContext);
  const [settled] = useDebouncedValue(search.slice(0, 200), 150);
  const withGenes = picker !== "column" && Boolean(genesOf);
  const genes = api.useQuery(
    "get",
    "/cohorts/{id}/genes",
    { params: { path: { id: genesOf ?? "" }, query: { search: settled, limit: 30 } } },
    { enabled: withGenes, placeholderData: keepPreviousData, ...FIXED },
  );
  const wanted = schema["x-column-type"];
  const outcome = new Set(endpoints.flatMap(({ sources }) => sources ?? []));
  const clinical = (picker === "gene" ? [] : columns)
    .filter((column) => !wanted || SUITS[wanted](column))
    .toSorted((a, b) => Number(outcome.has(a.name)) - Number(outcome.has(b.name)))
    .map((column) =>
      named(column.name, outcome.has(column.name) ? "Part of an endpoint" : describeColumn(column)),
    );
  const found = withGenes ? (genes.data?.items ?? []).map((gene) => named(gene, "Gene")) : [];
  return { options: [...clinical, ...found], open: true, nothing: "Choose a cohort first, or type a name" };
};

const useLevels: UseOffer = (_, schema) => {
  const { columns } = useContext(FactsContext);
  const around = useContext(ColumnsContext);
  const [, name] = around.find(([field]) => field === (schema["x-column"] ?? field)) ?? [];
  const levels = columns.find((column) => column.name === name)?.levels ?? [];
  return { options: levels.map((level) => named(level)), open: true, nothing: "Type a value" };
};

const useTyped: UseOffer = () => ({ options: [], open: true, nothing: "Type a value" });

const OFFERS: Record<string, UseOffer> = {
  cohort: useUsableCohorts,
  model: useModels,
  task: useTasks,
  file: useFiles,
  library: useLibraryOffer,
  endpoint: useEndpoints,
  column: useVariables,
  variable: useVariables,
  gene: useVariables,
  level: useLevels,
};

export const offerFor = (picker: string) => OFFERS[picker] ?? useTyped;
