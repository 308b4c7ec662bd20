import { Badge, Button, Group, Stack, Text } from "@mantine/core";
import { SlidersHorizontal } from "lucide-react";
import { useMemo, useState } from "react";
import type { Schemas } from "@/api/client";
import { FormDialog } from "@/form/FormDialog";
import { useSchema } from "@/form/useSchema";
import { DataTable } from "@/table/DataTable";
import { counted } from "@/ui/format";
import { Panel } from "@/ui/Page";
import type { Proposal, Reading } from "./useReading";

type Preview = Schemas["FilePreview"];

const ROLES: Record<Preview["role"], string> = {
  clinical: "Clinical table",
  expression: "Expression matrix",
  clinical_and_expression: "Clinical table with genes",
  platform: "Platform",
  dictionary: "Data dictionary",
  unused: "Not used",
};

// These have controls of their own on the page.
const ELSEWHERE = ["name", "endpoints", "factors", "numbers", "missing_values"];
const SHOWN_ROWS = 4;

export function FilePreviews({
  proposal: { files = [], draft },
  reading,
}: {
  proposal: Proposal;
  reading: Reading;
}) {
  const field = useSchema("CohortRequest");
  const [editing, setEditing] = useState(false);
  const idColumn = draft?.clinical?.id_column;
  return (
    <Panel
      title="How the files were read"
      description={idColumn && `Patients are named by the column “${idColumn}”.`}
      actions={
        <Button
          size="xs"
          variant="default"
          leftSection={<SlidersHorizontal />}
          disabled={reading.query.isFetching}
          onClick={() => setEditing(true)}
        >
          Reading options
        </Button>
      }
    >
      {files.map((file, k) => (
        <FilePreview key={k} file={file} />
      ))}
      {editing && (
        <FormDialog
          readOnly
          title="Reading options"
          action="Apply"
          field={field}
          omit={ELSEWHERE}
          initial={draft ?? {}}
          within={["cohort"]}
          submit={reading.correct}
          onClose={() => setEditing(false)}
        />
      )}
    </Panel>
  );
}

function FilePreview({ file }: { file: Preview }) {
  const name = [file.name, file.sheet].filter(Boolean).join(": ");
  const table = useMemo(
    () => ({
      headings: file.header.map((label, k) => ({ name: String(k), label, format: "text" as const })),
      rows: file.rows.slice(0, SHOWN_ROWS).map((cells) => Object.fromEntries(cells.entries())),
    }),
    [file],
  );
  return (
    <Stack gap={4}>
      <Group gap="xs">
        <Text size="sm" fw={600}>
          {name}
        </Text>
        <Badge color={file.role === "unused" ? "gray" : "sea"}>{ROLES[file.role]}</Badge>
        <Text size="xs" c="dimmed">
          {file.format} · {counted(file.n_columns, "column")}
        </Text>
      </Group>
      <DataTable label={`the start of ${name}`} {...table} />
    </Stack>
  );
}
