import { Box, Group } from "@mantine/core";
import { useNavigate, useParams } from "@tanstack/react-router";
import { Ban, Wand2 } from "lucide-react";
import { useState } from "react";
import { AnalysisLink } from "@/analyses/AnalysisLink";
import { http } from "@/api/client";
import { AS_FILE, type Download } from "@/api/transfers";
import { usePlotly } from "@/figure/Plot";
import { CohortFacts } from "@/form/pickers/facts";
import { Picker } from "@/form/pickers/Picker";
import { useProject } from "@/projects/project";
import { FigureCard } from "@/results/FigureCard";
import { useView } from "@/results/queries";
import { ResultView } from "@/results/ResultView";
import { isFinished, useTask } from "@/tasks/queries";
import { TaskList } from "@/tasks/TaskList";
import { Working } from "@/tasks/TaskState";
import { DownloadMenu } from "@/ui/Downloads";
import { TextLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { Empty, Failure, Loaded, Nothing } from "@/ui/states";
import { CohortMenu } from "./CohortMenu";
import { NextSteps } from "./NextSteps";
import { type Cohort, useCohort } from "./queries";

export function CohortPage() {
  const navigate = useNavigate();
  const { cohortId } = useParams({ from: "/_account/projects/$projectId/cohorts/$cohortId" });
  const { params, canEdit } = useProject();
  usePlotly();
  return (
    <Loaded query={useCohort(cohortId)} height={240}>
      {(cohort) => (
        <Page
          title={cohort.name}
          parents={
            <TextLink to="/projects/$projectId" params={params}>
              Cohorts
            </TextLink>
          }
          actions={
            <>
              {cohort.status === "succeeded" && <Actions cohort={cohort} />}
              {canEdit && (
                <CohortMenu cohort={cohort} leave={() => navigate({ to: "/projects/$projectId", params })} />
              )}
            </>
          }
        >
          {!isFinished(cohort) && cohort.task_id && <Importing taskId={cohort.task_id} />}
          {cohort.status === "succeeded" && <Overview key={cohort.id} cohort={cohort} />}
          <Failure title="The import failed" error={cohort.error} />
          {cohort.status === "cancelled" && (
            <Empty
              icon={<Ban />}
              title="The import was cancelled"
              description="Its files are still in the project, and can be imported again."
            />
          )}
        </Page>
      )}
    </Loaded>
  );
}

function Importing({ taskId }: { taskId: string }) {
  return <Loaded query={useTask(taskId)}>{(task) => <Working task={task} />}</Loaded>;
}

function Actions({ cohort: { id, n_genes } }: { cohort: Cohort }) {
  const csv = (part: "clinical" | "expression") => () =>
    http.GET("/cohorts/{id}/csv", { params: { path: { id }, query: { part } }, ...AS_FILE });
  const files: [string, Download][] = [["Clinical table (CSV)", csv("clinical")]];
  if (n_genes) files.push(["Expression matrix (CSV)", csv("expression")]);
  return (
    <>
      <DownloadMenu files={files}>Download</DownloadMenu>
      <AnalysisLink
        variant="default"
        leftSection={<Wand2 />}
        analysis="derive_cohort"
        search={{ cohort: id }}
      >
        Prepare
      </AnalysisLink>
    </>
  );
}

function Overview({ cohort }: { cohort: Cohort }) {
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
        <Group gap="xs">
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
        </Group>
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
