import { api } from "@/api/client";
import { useProject } from "@/projects/project";
import { Page } from "@/ui/Page";
import { usePaging } from "@/ui/PagedList";
import { AuditList } from "./AuditList";

export function AuditPage() {
  const { id } = useProject();
  const paging = usePaging(50);
  const events = api.useQuery("get", "/projects/{id}/audit", paging.of(id), paging.options);
  return (
    <Page
      title="Audit log"
      description="Sharing, uploads, downloads and deletions in this project. Only owners see it."
    >
      <AuditList query={events} paging={paging} />
    </Page>
  );
}
