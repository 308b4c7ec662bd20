import { Box } from "@mantine/core";
import { Wand2 } from "lucide-react";
import { useState } from "react";
import { AnalysisLink } from "@/analyses/AnalysisLink";
import { CohortFacts } from "@/form/pickers/facts";
import { Picker } from "@/form/pickers/Picker";
import { FigureCard } from "@/results/FigureCard";
import { useView } from "@/results/queries";
import { ResultView } from "@/results/ResultView";
import { TaskList } from "@/tasks/TaskList";
import { Loaded, Nothing } from "@/ui/states";
import { NextSteps } from "./NextSteps";
import type { Cohort } from "./queries";

export function Overview({ cohort }: { cohort: Cohort }) {
  const view = useView("cohort_overview", { cohort: cohort.id });
  // The way on does not wait for the overview.
  if (!view.data) {
    return (
      <>
        <NextSteps cohort={cohort} />
        <Loaded query={view} height={320}>
          {() => null}
        </Loaded>
      </>
    );
  }
  const { taskId, outline } = view.data;
  const suggestion = outline.summary.suggestion as { steps: object[] } | null;
  return (
    <ResultView
      taskId={taskId}
      outline={outline}
      lead={
        <>
          {suggestion && (
            <AnalysisLink
              size="xs"
              leftSection={<Wand2 />}
              analysis="derive_cohort"
              search={{ cohort: cohort.id, steps: suggestion.steps }}
            >
              Transform the matrix as proposed
            </AnalysisLink>
          )}
          <NextSteps cohort={cohort} />
        </>
      }
      figures={{ pca: <Components cohortId={cohort.id} /> }}
      extras={{
        Results: (
          <TaskList uses={cohort.id} empty={<Nothing>No analysis has used this cohort yet.</Nothing>} />
        ),
      }}
    />
  );
}

/** The plot of principal components, in the colours of any column or gene. */
function Components({ cohortId }: { cohortId: string }) {
  const [chosen, setChosen] = useState<string>();
  const view = useView("cohort_overview", { cohort: cohortId, colour_by: chosen });
  const [last, setLast] = useState(view.data);
  if (view.data && view.data !== last) setLast(view.data);
  const figure = last?.outline.figures.pca;
  if (!figure) return null;
  const inForce = chosen ?? (last.outline.summary.colour_by as string | null);
  return (
    <FigureCard part={{ id: last.taskId, name: "pca" }} figure={figure}>
      <Box maw={280}>
        <CohortFacts id={cohortId}>
          <Picker
            kind="variable"
            size="xs"
            label="Colour by"
            error={view.error?.message}
            value={inForce ? [inForce] : []}
            onChange={([name]) => setChosen(name)}
          />
        </CohortFacts>
      </Box>
    </FigureCard>
  );
}
