import { Menu } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { Ban, FileText, Pencil, RotateCw } from "lucide-react";
import { api, byId, http, type Schemas } from "@/api/client";
import { AS_FILE, type Download } from "@/api/transfers";
import { CohortCrumb } from "@/cohorts/CohortCrumb";
import { usePlotly } from "@/figure/Plot";
import { Enrich } from "@/library/Enrich";
import { ExplorerLink } from "@/patterns/ExplorerLink";
import { useProject } from "@/projects/project";
import { isFinished, useTask } from "@/tasks/queries";
import { useOpenResult } from "@/tasks/starting";
import { TaskMenu } from "@/tasks/TaskMenu";
import { Working } from "@/tasks/TaskState";
import { DownloadMenu } from "@/ui/Downloads";
import { dateTime, duration } from "@/ui/format";
import { ButtonLink, MenuLink, TextLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { Empty, Failure, Loaded } from "@/ui/states";
import { Made } from "./Made";
import { Methods, Reproduce } from "./provenance";
import { geneLists, outlineQuery } from "./queries";
import { ResultView } from "./ResultView";

type Props = { task: Schemas["TaskDetail"] };

export function ResultPage() {
  const { taskId } = useParams({ from: "/_account/projects/$projectId/results/$taskId" });
  const { params, canEdit } = useProject();
  usePlotly();
  return (
    <Loaded query={useTask(taskId)} height={240}>
      {(task) => (
        <Page
          title={task.name}
          parents={
            <>
              <TextLink to="/projects/$projectId/results" params={params}>
                Results
              </TextLink>
              <CohortCrumb id={task.params.cohort} />
            </>
          }
          description={timing(task)}
          actions={
            <>
              {task.status === "succeeded" && <Downloads task={task} />}
              {canEdit && <Changes task={task} />}
            </>
          }
        >
          {!isFinished(task) && <Working task={task} />}
          {task.status === "succeeded" && <Finding task={task} />}
          <Failure title="This analysis could not be completed" error={task.error} />
          {task.status === "cancelled" && (
            <Empty
              icon={<Ban />}
              title="Cancelled"
              description="It was stopped before it ended, so there is no result."
            />
          )}
        </Page>
      )}
    </Loaded>
  );
}

function timing({ created_at, started_at, finished_at }: Props["task"]) {
  const took =
    started_at && finished_at && duration((Date.parse(finished_at) - Date.parse(started_at)) / 1000);
  return dateTime(created_at) + (took ? ` · ran for ${took}` : "");
}

function Finding({ task }: Props) {
  return (
    <Loaded query={useQuery(outlineQuery(task.id))} height={240}>
      {(outline) => (
        <ResultView
          taskId={task.id}
          outline={outline}
          lead={
            <>
              <ExplorerLink task={task} />
              <Made task={task} />
              <Enrich task={task} outline={outline} />
            </>
          }
          extras={{
            Methods: <Methods task={task} outline={outline} />,
            Reproduce: <Reproduce task={task} outline={outline} />,
          }}
        />
      )}
    </Loaded>
  );
}

function Downloads({ task: { id } }: Props) {
  const outline = useQuery(outlineQuery(id)).data;
  const files: [string, Download][] = [
    ["All tables and figures (zip)", () => http.GET("/tasks/{id}/archive", { ...byId(id), ...AS_FILE })],
  ];
  if (Object.keys(outline?.gene_lists ?? {}).length > 0) {
    files.push(["Gene lists, for enrichment tools", geneLists(id)]);
  }
  return <DownloadMenu files={files}>Download</DownloadMenu>;
}

function Changes({ task }: Props) {
  const navigate = useNavigate();
  const { params } = useProject();
  const rerun = api.useMutation("post", "/tasks/{id}/rerun", {
    onSuccess: useOpenResult(),
  });
  const form = "/projects/$projectId/analyses/$analysis";
  return (
    <>
      <ButtonLink
        variant={task.status === "failed" ? "filled" : "default"}
        leftSection={<Pencil />}
        to={form}
        params={{ ...params, analysis: task.analysis }}
        search={{ from: task.id }}
      >
        Edit and run
      </ButtonLink>
      <TaskMenu task={task} leave={() => navigate({ to: "/projects/$projectId/results", params })}>
        <Menu.Item leftSection={<RotateCw />} onClick={() => rerun.mutate(byId(task.id))}>
          Run again
        </Menu.Item>
        {task.status === "succeeded" && task.analysis !== "report" && (
          <MenuLink
            leftSection={<FileText />}
            to={form}
            params={{ ...params, analysis: "report" }}
            search={{ task: task.id }}
          >
            Start a report with it
          </MenuLink>
        )}
      </TaskMenu>
    </>
  );
}
