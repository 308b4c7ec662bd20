import { Anchor, Button, NativeSelect, TextInput } from "@mantine/core";
import { Plus } from "lucide-react";
import { api, bodyOf, byId, http, type Schemas } from "@/api/client";
import { confirm, openForm } from "@/ui/dialogs";
import { Panel } from "@/ui/Page";
import { PagedList, usePaging } from "@/ui/PagedList";
import { Nothing } from "@/ui/states";
import { When } from "@/ui/When";
import { showOnce } from "./links";

const LIFETIMES = [
  { value: "30", label: "In 30 days" },
  { value: "90", label: "In 90 days" },
  { value: "365", label: "In a year" },
  { value: "", label: "Never" },
];

async function create({ name = "", days = "", project = "" }) {
  const body = { name, days: days ? Number(days) : null, project_id: project || null };
  const token = await bodyOf(http.POST("/account/tokens", { body }));
  showOnce("Your new token", "Copy it now: it is not shown again.", token.access_token);
}

function revoke({ id, name }: Schemas["TokenInfo"]) {
  const submit = () => http.DELETE("/account/tokens/{id}", byId(id));
  confirm(
    { title: "Revoke this token?", action: "Revoke", submit },
    `Programs that use “${name}” will stop working.`,
  );
}

export function Tokens() {
  const paging = usePaging(10);
  const tokens = api.useQuery("get", "/account/tokens", { params: { query: paging.query } }, paging.options);
  const projects = api.useQuery("get", "/projects", { params: { query: { limit: 1000 } } }).data?.items ?? [];
  const reach = [
    { value: "", label: "All my projects" },
    ...projects.map(({ id, name }) => ({ value: id, label: name })),
  ];

  const ask = () =>
    openForm(
      { title: "New API token", action: "Create token", submit: create },
      <>
        <TextInput required name="name" label="Name" placeholder="Scoring pipeline" data-autofocus />
        <NativeSelect name="project" label="Access to" data={reach} />
        <NativeSelect name="days" label="Expires" data={LIFETIMES} defaultValue="90" />
      </>,
    );

  return (
    <Panel
      title="API tokens"
      description="A program sends its token as “Authorization: Bearer”. Every result shows the request that makes it."
      actions={
        <Button size="xs" variant="default" leftSection={<Plus />} onClick={ask}>
          New token
        </Button>
      }
    >
      <PagedList
        plain
        query={tokens}
        paging={paging}
        columns={{
          Name: (token) => token.name,
          "Access to": (token) =>
            reach.find(({ value }) => value === (token.project_id ?? ""))?.label ?? "One project",
          Expires: (token) => (token.expires_at ? <When at={token.expires_at} /> : "Never"),
        }}
        actions={(token) => (
          <Anchor
            component="button"
            size="sm"
            aria-label={`Revoke ${token.name}`}
            onClick={() => revoke(token)}
          >
            Revoke
          </Anchor>
        )}
        empty={<Nothing>You have no tokens.</Nothing>}
      />
    </Panel>
  );
}
