import { Box, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { DataTable } from "@/table/DataTable";
import { DownloadButton } from "@/ui/Downloads";
import { Fold } from "@/ui/Fold";
import { counted, integer } from "@/ui/format";
import { Panel } from "@/ui/Page";
import { Pager, usePaging } from "@/ui/PagedList";
import { Loaded } from "@/ui/states";
import { type Part, tableCsv, tableQuery } from "./queries";

const WHOLE_TABLE = 50_000;
const PAGE = 10_000;

interface Props {
  part: Part;
  table: Schemas["TableOutline"];
  /** Its rows are fetched and shown only when asked for. */
  folded?: boolean;
}

export function TableCard({ part, table, folded }: Props) {
  const rows = <Rows part={part} table={table} />;
  return (
    <Panel
      title={table.title}
      description={table.caption}
      actions={
        <DownloadButton size="xs" file={tableCsv(part)} aria-label={`CSV of ${table.title}`}>
          CSV
        </DownloadButton>
      }
    >
      {folded ? <Fold label={counted(table.length, "row")}>{rows}</Fold> : rows}
    </Panel>
  );
}

function Rows({ part, table }: Props) {
  const paging = usePaging(table.length > WHOLE_TABLE ? PAGE : WHOLE_TABLE);
  const { offset, limit } = paging.query;
  const rows = useQuery({ ...tableQuery(part, paging.query), ...paging.options });
  const headings = useMemo(
    () => rows.data?.columns.filter(({ for_programs }) => !for_programs) ?? [],
    [rows.data],
  );
  return (
    <>
      <Box opacity={rows.isPlaceholderData ? 0.5 : 1}>
        <Loaded query={rows} height={34 * Math.min(table.length + 1, 16)}>
          {(data) => <DataTable label={table.title} headings={headings} rows={data.rows} />}
        </Loaded>
      </Box>
      {table.length > limit && (
        <Text size="xs" c="dimmed" ta="center">
          Rows {integer(offset + 1)} to {integer(Math.min(offset + limit, table.length))} of{" "}
          {integer(table.length)}. Searching and sorting cover this page; the CSV holds every row.
        </Text>
      )}
      <Pager paging={paging} total={table.length} />
    </>
  );
}
