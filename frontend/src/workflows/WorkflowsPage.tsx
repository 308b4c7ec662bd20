import { Button, Radio, Stack, TextInput } from "@mantine/core";
import { Plus, Workflow } from "lucide-react";
import { api } from "@/api/client";
import { useCohorts } from "@/cohorts/queries";
import { useProject } from "@/projects/project";
import { openForm } from "@/ui/dialogs";
import { TextLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { PagedList, usePaging } from "@/ui/PagedList";
import { Empty, Failure } from "@/ui/states";
import { When } from "@/ui/When";
import { withChange } from "./graph";
import { useCatalogue } from "./queries";
import { useCreate, WorkflowMenu } from "./WorkflowMenu";

export function WorkflowsPage() {
  const { id, params, canEdit } = useProject();
  const paging = usePaging();
  const workflows = api.useQuery("get", "/projects/{id}/workflows", paging.of(id), paging.options);
  return (
    <Page
      title="Workflows"
      description="Link data, learners and tests into an experiment that you can change and run again."
      actions={canEdit && Boolean(workflows.data?.total) && <NewWorkflow />}
    >
      <PagedList
        query={workflows}
        paging={paging}
        columns={{
          Workflow: ({ id, name }) => (
            <TextLink
              fw={500}
              to="/projects/$projectId/workflows/$workflowId"
              params={{ ...params, workflowId: id }}
            >
              {name}
            </TextLink>
          ),
          Added: (workflow) => <When at={workflow.created_at} />,
        }}
        actions={canEdit ? (workflow) => <WorkflowMenu workflow={workflow} /> : undefined}
        empty={
          <Empty
            icon={<Workflow />}
            title="No workflows yet"
            description="A workflow trains, cross-validates and tests in one run, and repeats only what you change."
          >
            {canEdit && <NewWorkflow />}
          </Empty>
        }
      />
    </Page>
  );
}

function NewWorkflow() {
  const create = useCreate();
  const catalogue = useCatalogue();
  const cohorts = useCohorts();
  const templates = catalogue.data?.templates ?? [];

  async function submit({ name = "", template }: Record<string, string>) {
    const chosen = templates.find(({ title }) => title === template);
    if (!chosen) return;
    const [only, ...others] = cohorts.data?.items.filter(({ status }) => status === "succeeded") ?? [];
    const source = chosen.graph.blocks.find(({ kind }) => kind === "data_source");
    const graph =
      source && only && others.length === 0
        ? withChange(chosen.graph, source.id, { settings: { cohort: only.id } })
        : chosen.graph;
    await create(name.trim() || chosen.title, graph);
  }

  const ask = () =>
    openForm(
      { title: "New workflow", action: "Create", submit },
      <>
        <TextInput name="name" label="Name" placeholder="By default the template's" data-autofocus />
        <Radio.Group name="template" label="Template" defaultValue={templates[0]?.title}>
          <Stack gap="sm" mt={4}>
            {templates.map(({ title, description }) => (
              <Radio key={title} value={title} label={title} description={description} />
            ))}
          </Stack>
        </Radio.Group>
      </>,
    );
  if (catalogue.error) return <Failure error={catalogue.error} />;
  return (
    <Button leftSection={<Plus />} disabled={catalogue.isPending || cohorts.isPending} onClick={ask}>
      New workflow
    </Button>
  );
}
