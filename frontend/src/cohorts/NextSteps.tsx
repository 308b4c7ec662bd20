import { Group } from "@mantine/core";
import { ArrowRight } from "lucide-react";
import { AnalysisLink } from "@/analyses/AnalysisLink";
import { useProject } from "@/projects/project";
import { ButtonLink } from "@/ui/links";
import type { Cohort } from "./queries";

/** The analyses that most people want of such a cohort, the likeliest first. */
export function NextSteps({ cohort, most = 3 }: { cohort: Cohort; most?: number }) {
  const { params, canEdit } = useProject();
  if (!canEdit || cohort.status !== "succeeded") return null;
  const survival = cohort.endpoints.length > 0;
  const offers = [
    { analysis: "signature", label: "Find a gene signature", suits: survival && cohort.n_genes },
    { analysis: "kaplan_meier", label: "Survival curves", suits: survival },
    { analysis: "cox", label: "Cox regression", suits: survival },
    { analysis: "patterns", label: "Find patterns", suits: cohort.n_genes },
    { analysis: "classification", label: "Classify samples", suits: cohort.n_genes },
    { analysis: "baseline_table", label: "Baseline table", suits: true },
  ].filter(({ suits }) => suits);
  const search = { cohort: cohort.id };
  return (
    <Group gap="xs">
      {offers.slice(0, most).map(({ analysis, label }, k) => (
        <AnalysisLink
          key={analysis}
          size="xs"
          variant={k || most < 3 ? "light" : "filled"}
          analysis={analysis}
          search={search}
        >
          {label}
        </AnalysisLink>
      ))}
      <ButtonLink
        size="xs"
        variant="subtle"
        rightSection={<ArrowRight />}
        to="/projects/$projectId/analyses"
        params={params}
        search={search}
      >
        All analyses
      </ButtonLink>
    </Group>
  );
}
