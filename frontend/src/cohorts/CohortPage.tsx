import { useNavigate, useParams } from "@tanstack/react-router";
import { Ban, Wand2 } from "lucide-react";
import { AnalysisLink } from "@/analyses/AnalysisLink";
import { api, byId, http } from "@/api/client";
import { AS_FILE, type Download } from "@/api/transfers";
import { usePlotly } from "@/figure/Plot";
import { useProject } from "@/projects/project";
import { isFinished, useTask } from "@/tasks/queries";
import { Working } from "@/tasks/TaskState";
import { DownloadMenu } from "@/ui/Downloads";
import { ButtonLink, TextLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { Empty, Failure, Loaded } from "@/ui/states";
import { CohortMenu } from "./CohortMenu";
import { Overview } from "./Overview";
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
          {cohort.status === "succeeded" && <Overview cohort={cohort} />}
          <Failure title="The import failed" error={cohort.error}>
            {canEdit && <ImportAgain cohort={cohort} />}
          </Failure>
          {cohort.status === "cancelled" && (
            <Empty
              icon={<Ban />}
              title="The import was cancelled"
              description="Its files are still in the project, and can be imported again."
            >
              {canEdit && <ImportAgain cohort={cohort} />}
            </Empty>
          )}
        </Page>
      )}
    </Loaded>
  );
}

function Importing({ taskId }: { taskId: string }) {
  return <Loaded query={useTask(taskId)}>{(task) => <Working task={task} />}</Loaded>;
}

const filesIn = (request: unknown): string[] =>
  typeof request === "object" && request !== null
    ? Object.entries(request).flatMap(([name, value]) =>
        name === "file_id" ? [String(value)] : filesIn(value),
      )
    : [];

/** Back to the review of the same files. */
function ImportAgain({ cohort: { task_id } }: { cohort: Cohort }) {
  const { params } = useProject();
  const task = api.useQuery("get", "/tasks/{id}", byId(task_id ?? ""), { enabled: Boolean(task_id) });
  const files = [...new Set(filesIn(task.data?.params))];
  return (
    <ButtonLink
      size="xs"
      variant="default"
      to="/projects/$projectId/import"
      params={params}
      search={{ files }}
    >
      Import again
    </ButtonLink>
  );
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
