import { Box, Text } from "@mantine/core";
import { api, http, type Schemas } from "@/api/client";
import { FIXED } from "@/api/queryClient";
import { AS_FILE } from "@/api/transfers";
import { DataTable } from "@/table/DataTable";
import { DownloadButton } from "@/ui/Downloads";
import { integer } from "@/ui/format";
import { Panel } from "@/ui/Page";
import { Pager, usePaging } from "@/ui/PagedList";
import { Loaded } from "@/ui/states";
import type { Part } from "./queries";

const WHOLE_TABLE = 50_000;
const PAGE = 10_000;

export function TableCard({ part: path, table }: { part: Part; table: Schemas["TableOutline"] }) {
  const paging = usePaging(table.length > WHOLE_TABLE ? PAGE : WHOLE_TABLE);
  const { offset, limit } = paging.query;
  const rows = api.useQuery(
    "get",
    "/tasks/{id}/tables/{name}",
    { params: { path, query: paging.query } },
    { ...paging.options, ...FIXED, structuralSharing: false },
  );
  const csv = () => http.GET("/tasks/{id}/tables/{name}/csv", { params: { path }, ...AS_FILE });
  return (
    <Panel
      title={table.title}
      description={table.caption}
      actions={
        <DownloadButton size="xs" file={csv} aria-label={`CSV of ${table.title}`}>
          CSV
        </DownloadButton>
      }
    >
      <Box opacity={rows.isPlaceholderData ? 0.5 : 1}>
        <Loaded query={rows} height={34 * Math.min(table.length + 1, 16)}>
          {(data) => <DataTable label={table.title} headings={data.columns} rows={data.rows} />}
        </Loaded>
      </Box>
      {table.length > limit && (
        <Text size="xs" c="dimmed" ta="center">
          Rows {integer(offset + 1)} to {integer(Math.min(offset + limit, table.length))} of{" "}
          {integer(table.length)}. Searching and sorting cover this page; the CSV holds every row.
        </Text>
      )}
      <Pager paging={paging} total={table.length} />
    </Panel>
  );
}
