import { Card } from "@mantine/core";
import { useParams, useSearch } from "@tanstack/react-router";
import { useMemo, useState } from "react";
import { api, byId } from "@/api/client";
import { type Cohort, useCohorts } from "@/cohorts/queries";
import { CohortFacts } from "@/form/pickers/facts";
import { SchemaForm } from "@/form/SchemaForm";
import { readSchema, type Values } from "@/form/schema";
import { useProject } from "@/projects/project";
import { NotFound } from "@/shell/dead-ends";
import { useStart } from "@/tasks/starting";
import { ButtonLink, TextLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { Failure, Loaded, Loading } from "@/ui/states";
import { MethodLink } from "./MethodLink";
import { chosenIds, type Preset, presetValues } from "./presets";
import { type Analysis, useAnalyses } from "./queries";

const ROUTE = "/_account/projects/$projectId/analyses/$analysis";

export function AnalysisPage() {
  const { analysis: name } = useParams({ from: ROUTE });
  return (
    <Loaded query={useAnalyses()} height={400}>
      {(analyses) => {
        const analysis = analyses.find((known) => known.name === name);
        return analysis ? <Setup analysis={analysis} /> : <NotFound />;
      }}
    </Loaded>
  );
}

function Setup({ analysis }: { analysis: Analysis }) {
  const project = useProject();
  const preset = useSearch({ from: ROUTE });
  const cohorts = useCohorts();
  const earlier = api.useQuery("get", "/tasks/{id}", byId(preset.from ?? ""), {
    enabled: Boolean(preset.from),
  });
  return (
    <Page
      narrow
      title={analysis.title}
      description={analysis.description}
      actions={<MethodLink analysis={analysis} />}
      parents={
        <TextLink
          to="/projects/$projectId/analyses"
          params={project.params}
          search={{ cohort: preset.cohort }}
        >
          Analyses
        </TextLink>
      }
    >
      <Failure title="The earlier settings could not be loaded" error={earlier.error} />
      <Loaded query={cohorts} height={300}>
        {({ items }) =>
          earlier.isLoading ? (
            <Loading height={300} />
          ) : (
            <Form
              key={JSON.stringify(preset)}
              analysis={analysis}
              cohorts={items}
              preset={preset}
              earlier={earlier.data?.params}
            />
          )
        }
      </Loaded>
    </Page>
  );
}

interface FormProps {
  analysis: Analysis;
  cohorts: Cohort[];
  preset: Preset;
  earlier?: Values;
}

function Form({ analysis, cohorts, preset, earlier }: FormProps) {
  const start = useStart();
  const { params } = useProject();
  const field = useMemo(() => readSchema(analysis.params_schema), [analysis]);
  // A model's only cohort is probably the one that it was trained on, so that is never chosen for it.
  const only = cohorts.length === 1 && !preset.model ? cohorts[0]?.id : undefined;
  const [values, setValues] = useState(
    () => earlier ?? presetValues(field, { ...preset, cohort: preset.cohort ?? only }),
  );
  const chosen = chosenIds(field, values, "cohort");

  function run(given: Values) {
    const names = chosen.map((cohortId) => cohorts.find((cohort) => cohort.id === cohortId)?.name).join(", ");
    return start(analysis.name, given, [analysis.title, names].filter(Boolean).join(": "));
  }

  return (
    <Card style={{ overflow: "visible" }}>
      <CohortFacts id={chosen[0]} steps={values.steps}>
        <SchemaForm
          field={field}
          values={values}
          onChange={setValues}
          action="Run"
          submit={run}
          within={["params"]}
        >
          {cohorts.length === 0 && (
            <ButtonLink variant="subtle" to="/projects/$projectId/import" params={params}>
              This project has no cohort yet: import one
            </ButtonLink>
          )}
        </SchemaForm>
      </CohortFacts>
    </Card>
  );
}
