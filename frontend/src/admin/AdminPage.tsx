import { useAccount } from "@/accounts/session";
import { useAnalyses } from "@/analyses/queries";
import { api } from "@/api/client";
import { AuditList } from "@/audit/AuditList";
import { NotFound } from "@/shell/dead-ends";
import { StatusBadge } from "@/tasks/TaskState";
import { counted, humanise } from "@/ui/format";
import { Highlights } from "@/ui/Highlights";
import { Page, Panel } from "@/ui/Page";
import { PagedList, usePaging } from "@/ui/PagedList";
import { Failure, Loaded, Nothing } from "@/ui/states";
import { When } from "@/ui/When";
import { Users } from "./Users";

const LIVE = { refetchInterval: 3000 };

export function AdminPage() {
  if (!useAccount()?.is_admin) return <NotFound />;
  return (
    <Page
      narrow
      title="Administration"
      description="An administrator manages accounts and watches the queue, but sees into nobody's projects."
    >
      <Users />
      <Queue />
      <Nodes />
      <Activity />
    </Page>
  );
}

function Queue() {
  const analyses = useAnalyses().data;
  const paging = usePaging(10);
  const queue = api.useQuery(
    "get",
    "/admin/queue",
    { params: { query: paging.query } },
    { ...paging.options, ...LIVE },
  );
  return (
    <Panel title="Queue">
      <PagedList
        plain
        query={queue}
        paging={paging}
        columns={{
          Analysis: ({ analysis }) =>
            analyses?.find(({ name }) => name === analysis)?.title ?? humanise(analysis),
          User: ({ email }) => email,
          Status: ({ status }) => <StatusBadge status={status} />,
          Progress: ({ progress, attempt }) =>
            `${Math.floor(100 * progress)}%${attempt > 1 ? `, attempt ${attempt}` : ""}`,
          Submitted: ({ created_at }) => <When at={created_at} />,
        }}
        empty={<Nothing>Nothing is running or waiting.</Nothing>}
      />
    </Panel>
  );
}

function Nodes() {
  return (
    <Panel title="Compute nodes">
      <Loaded query={api.useQuery("get", "/admin/nodes", {}, LIVE)} height={56}>
        {(nodes) =>
          nodes.length > 0 ? (
            <Highlights
              items={nodes.map(({ address, cores }) => ({ label: address, value: counted(cores, "core") }))}
            />
          ) : (
            <Failure error="No node is alive, so tasks wait. Check the dispatcher and the Ray head." />
          )
        }
      </Loaded>
    </Panel>
  );
}

function Activity() {
  const paging = usePaging(10);
  const events = api.useQuery("get", "/admin/audit", { params: { query: paging.query } }, paging.options);
  return (
    <Panel title="Sign-ins and changes to accounts">
      <AuditList plain query={events} paging={paging} />
    </Panel>
  );
}
