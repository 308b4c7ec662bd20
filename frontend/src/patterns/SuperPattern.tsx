import { Group } from "@mantine/core";
import type { Values } from "@/form/schema";
import { geneLists, tableCsv, useView } from "@/results/queries";
import { TableCard } from "@/results/TableCard";
import { DownloadMenu } from "@/ui/Downloads";
import { ViewCard } from "./ViewCard";

/** The union of the ticked patterns: its Eisen plot, its genes and their export. */
export function SuperPattern({ params }: { params: Values }) {
  const view = useView("pattern_eisen", params);
  const id = view.data?.taskId ?? "";
  const genes = view.data?.outline.tables.genes;
  return (
    <>
      <ViewCard analysis="pattern_eisen" params={params} figure="eisen" />
      <Group justify="end">
        <DownloadMenu
          size="xs"
          disabled={!view.data || view.isPlaceholderData}
          files={[
            ["With their samples and genes (CSV)", tableCsv({ id, name: "patterns" })],
            ["Their genes, for enrichment tools", geneLists(id)],
          ]}
        >
          Export the ticked patterns
        </DownloadMenu>
      </Group>
      {genes && <TableCard part={{ id, name: "genes" }} table={genes} />}
    </>
  );
}
