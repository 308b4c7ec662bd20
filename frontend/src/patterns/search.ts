import type { Values } from "@/form/schema";

/** A row of a search's table of patterns. */
export type PatternRow = {
  pattern: number;
  score: number | null;
  significant: boolean | null;
  genes: string[];
};

/** A finished search for patterns. */
export interface Search {
  /** What each of its views needs. */
  source: { task: string; cohort: string };
  /** As they were used, defaults included. */
  params: Values;
  samples: number;
}

/** How the figures are drawn. */
export type Look = { scale: string; colours: string };

export const SCALES = [
  { value: "normalised", label: "Control-normalised" },
  { value: "raw", label: "Raw" },
  { value: "log", label: "Logarithm" },
  { value: "z_score", label: "z-score" },
];

export const COLOURS = [
  { value: "blue_red", label: "Blue to red" },
  { value: "green_red", label: "Green to red" },
];
