import { Button, Table, Text } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { ColumnsContext } from "@/form/context";
import { FormDialog } from "@/form/FormDialog";
import { readSchema, type Values } from "@/form/schema";
import { asList } from "@/form/values";
import { humanise, integer } from "@/ui/format";
import { Panel } from "@/ui/Page";
import { Pager, usePaging } from "@/ui/PagedList";
import type { Draft, Reading } from "./useReading";

type Column = Schemas["ColumnPreview"];

const LEVELS = { items: { "x-picker": "level" } };
const COLUMN_FORM = readSchema({
  required: ["type"],
  properties: {
    type: {
      title: "Type",
      enum: ["number", "category"],
      description: "In a column of numbers, text counts as missing.",
    },
    levels: {
      ...LEVELS,
      title: "Order of the categories",
      description: "Choose them all, the reference first.",
      "x-placeholder": "Sorted",
      "x-when": { type: ["category"] },
    },
    missing: {
      ...LEVELS,
      title: "Further codes of a missing value",
      description: "Such as -99, or “unknown”.",
    },
  },
});

const own = (lists: Draft["factors"], name: string) =>
  Object.entries(lists ?? {}).find(([key]) => key === name)?.[1];

function withColumn(draft: Draft, name: string, { type, levels, missing }: Values): Draft {
  const set = (lists: Draft["factors"], list: unknown[] | false) => {
    const others = Object.entries(lists ?? {}).filter(([key]) => key !== name);
    return Object.fromEntries(list ? [...others, [name, list as string[]]] : others);
  };
  return {
    ...draft,
    factors: set(draft.factors, type === "category" && asList(levels)),
    numbers: [
      ...(draft.numbers ?? []).filter((other) => other !== name),
      ...(type === "number" ? [name] : []),
    ],
    missing_values: set(draft.missing_values, asList(missing).length > 0 && asList(missing)),
  };
}

function sample({ values, counts, distinct }: Column) {
  const shown = values
    .slice(0, 6)
    .map((value, k) => (counts ? `${value} (${integer(counts[k] ?? 0)})` : value));
  return shown.join(", ") + (distinct > shown.length ? ", …" : "");
}

export function Columns({ columns, draft, reading }: { columns: Column[]; draft: Draft; reading: Reading }) {
  const paging = usePaging(15);
  const { offset, limit } = paging.query;
  const [edited, setEdited] = useState<Column>();
  return (
    <Panel
      title="Columns"
      description="Codes such as stage 1 to 3 are numbers until you make them categories."
    >
      <Table verticalSpacing={4} borderColor="var(--line)">
        <Table.Thead fz="xs" c="dimmed">
          <Table.Tr>
            <Table.Th>Column</Table.Th>
            <Table.Th>Type</Table.Th>
            <Table.Th>Values</Table.Th>
            <Table.Th ta="right">Missing</Table.Th>
            <Table.Td w={1} />
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {columns.slice(offset, offset + limit).map((column) => (
            <Table.Tr key={column.name}>
              <Table.Td fw={500} maw={220} style={{ overflowWrap: "break-word" }}>
                {column.name}
              </Table.Td>
              <Table.Td>{humanise(column.type)}</Table.Td>
              <Table.Td>
                <Text size="xs" c="dimmed" lineClamp={2} style={{ overflowWrap: "anywhere" }}>
                  {sample(column)}
                </Text>
              </Table.Td>
              <Table.Td ta="right">{integer(column.missing)}</Table.Td>
              <Table.Td>
                <Button
                  size="compact-xs"
                  variant="subtle"
                  aria-label={`Edit the column ${column.name}`}
                  disabled={reading.query.isFetching || reading.waiting}
                  onClick={() => setEdited(column)}
                >
                  Edit
                </Button>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      <Pager paging={paging} total={columns.length} />
      {edited && (
        <ColumnsContext value={[["column", edited.name]]}>
          <FormDialog
            readOnly
            title={edited.name}
            action="Apply"
            field={COLUMN_FORM}
            initial={{
              type: edited.type,
              levels: own(draft.factors, edited.name),
              missing: own(draft.missing_values, edited.name),
            }}
            submit={(values) => reading.correct(withColumn(draft, edited.name, values))}
            onClose={() => setEdited(undefined)}
          />
        </ColumnsContext>
      )}
    </Panel>
  );
}
