import type { UseQueryResult } from "@tanstack/react-query";
import type { Schemas } from "@/api/client";
import { humanise } from "@/ui/format";
import { PagedList, type Paging } from "@/ui/PagedList";
import { Nothing } from "@/ui/states";
import { When } from "@/ui/When";

type Event = Schemas["AuditEvent"];

interface Props {
  query: UseQueryResult<{ items: Event[]; total: number }>;
  paging: Paging;
  plain?: boolean;
}

// A target is an email address, or an id that would tell the reader nothing.
const describe = ({ action, target, detail }: Event) =>
  [humanise(action), target.includes("@") && target, detail].filter(Boolean).join(" ");

export function AuditList(props: Props) {
  return (
    <PagedList
      {...props}
      columns={{
        Event: describe,
        Who: (event) => event.email,
        From: (event) => event.address,
        When: (event) => <When at={event.created_at} />,
      }}
      empty={<Nothing>Nothing has been recorded yet.</Nothing>}
    />
  );
}
