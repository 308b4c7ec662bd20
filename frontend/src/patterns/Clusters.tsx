import { Group } from "@mantine/core";
import { useState } from "react";
import { Choice } from "./Choice";
import { SCALES, type Search } from "./search";
import { ViewCard } from "./ViewCard";

/** The parameters of a search that decide its samples and its matrix. */
const INHERITED = ["cohort", "steps", "phenotype", "min_present", "log", "floor", "min_sd", "impute"];

const DISTANCES = [
  { value: "correlation", label: "Correlation" },
  { value: "euclidean", label: "Euclidean" },
];

interface Props {
  search: Search;
  colours: string;
  /** Of the ticked patterns, or else of the one shown. */
  genes: string[];
}

export function Clusters({ search, colours, genes }: Props) {
  const [wanted, setWanted] = useState("patterns");
  const [scale, setScale] = useState("z_score");
  const [distance, setDistance] = useState("correlation");
  const which = genes.length > 0 ? wanted : "all";
  const sources = [
    { value: "patterns", label: "Of the patterns", disabled: genes.length === 0 },
    { value: "all", label: "Most variable" },
  ];
  const params = {
    ...Object.fromEntries(INHERITED.map((name) => [name, search.params[name]])),
    ...(which === "patterns" && { genes }),
    scale,
    distance,
    colours,
  };
  return (
    <>
      <Group>
        <Choice label="Genes" data={sources} value={which} onChange={setWanted} />
        <Choice label="Normalisation" data={SCALES} value={scale} onChange={setScale} />
        <Choice label="Distance" data={DISTANCES} value={distance} onChange={setDistance} />
      </Group>
      <ViewCard analysis="clustering" params={params} figure="heat_map" />
    </>
  );
}
