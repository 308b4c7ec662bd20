import { Button, Card, Group, Stack } from "@mantine/core";
import { useNavigate, useParams } from "@tanstack/react-router";
import { Calculator, Download } from "lucide-react";
import { AnalysisLink } from "@/analyses/AnalysisLink";
import { pickerOf } from "@/analyses/presets";
import { useAnalyses } from "@/analyses/queries";
import { byId, http } from "@/api/client";
import { AS_FILE, save } from "@/api/transfers";
import { useCohorts } from "@/cohorts/queries";
import { readSchema } from "@/form/schema";
import { useProject } from "@/projects/project";
import { TaskList } from "@/tasks/TaskList";
import { DownloadButton } from "@/ui/Downloads";
import { confirm } from "@/ui/dialogs";
import { Highlights } from "@/ui/Highlights";
import { ButtonLink, TextLink } from "@/ui/links";
import { Page, Panel } from "@/ui/Page";
import { Loaded, Nothing } from "@/ui/states";
import { Facts, Predictors } from "./card";
import { ModelMenu } from "./ModelMenu";
import { interval, type Model, measure, shownEstimates, useModel } from "./queries";

export function ModelPage() {
  const navigate = useNavigate();
  const { modelId } = useParams({ from: "/_account/projects/$projectId/models/$modelId" });
  const { params, canEdit } = useProject();
  return (
    <Loaded query={useModel(modelId)} height={240}>
      {(model) => (
        <Page
          title={model.name}
          description={model.card.title}
          parents={
            <TextLink to="/projects/$projectId/models" params={params}>
              Models
            </TextLink>
          }
          actions={
            <>
              <ModelDownload model={model} />
              {canEdit && (
                <ModelMenu
                  model={model}
                  leave={() => navigate({ to: "/projects/$projectId/models", params })}
                />
              )}
            </>
          }
        >
          <Card>
            <Stack gap="lg">
              <Highlights
                items={shownEstimates(model.card)
                  .slice(0, 4)
                  .map((e) => ({ label: e.label, value: measure(e.value), detail: interval(e) }))}
              />
              <Nothing>
                {model.card.performance.length > 0
                  ? `In held-out patients, by ${model.card.validation}.`
                  : "This model has not been validated by Outlive's cross-validation."}
              </Nothing>
              <Uses model={model} />
            </Stack>
          </Card>
          <Facts model={model} />
          <Predictors card={model.card} />
          <Panel title="Results that use it">
            <TaskList plain uses={model.id} pageSize={10} empty={<Nothing>None yet.</Nothing>} />
          </Panel>
        </Page>
      )}
    </Loaded>
  );
}

/** The calculator, and every analysis that takes such a model. */
function Uses({ model }: { model: Model }) {
  const { params } = useProject();
  const analyses = (useAnalyses().data ?? []).map((analysis) => ({
    ...analysis,
    input: pickerOf(readSchema(analysis.params_schema), "model")?.[1],
  }));
  const hasSurvival = useCohorts().data?.items.some(({ endpoints }) => endpoints.length > 0);
  // Those that can do without a saved model put a gene signature to the test.
  const offered = [
    ...analyses.filter(
      ({ input }) => input?.required && (!input.schema["x-classifiers"] || model.card.outcome.classes),
    ),
    ...analyses.filter(({ input }) => input?.required === false && model.card.n_genes > 0),
  ].filter(({ input }) => hasSurvival || !input?.schema["x-survival"]);
  return (
    <Group gap="xs">
      {offered.map(({ name, title }, k) => (
        <AnalysisLink
          key={name}
          size="xs"
          variant={k ? "light" : "filled"}
          analysis={name}
          search={{ model: model.id }}
        >
          {title}
        </AnalysisLink>
      ))}
      <ButtonLink
        size="xs"
        variant="light"
        leftSection={<Calculator />}
        to="/projects/$projectId/models/$modelId/calculator"
        params={{ ...params, modelId: model.id }}
      >
        Calculator for one patient
      </ButtonLink>
    </Group>
  );
}

function ModelDownload({ model }: { model: Model }) {
  const file = () => http.GET("/models/{id}/content", { ...byId(model.id), ...AS_FILE });
  if (!model.card.holds_patient_values) return <DownloadButton file={file}>Download</DownloadButton>;
  const warn = () =>
    confirm(
      {
        title: "This model holds patient-level values",
        action: "Download",
        danger: false,
        submit: () => save(file),
      },
      "The file has no ids, but it holds values of single training patients, such as their survival times. Treat it as patient data.",
    );
  return (
    <Button variant="default" leftSection={<Download />} onClick={warn}>
      Download
    </Button>
  );
}
