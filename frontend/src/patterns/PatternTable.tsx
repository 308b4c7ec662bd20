import { Button, Checkbox, Group, Radio } from "@mantine/core";
import { useMemo } from "react";
import { tableCsv } from "@/results/queries";
import type { Heading, Row } from "@/table/columns";
import { DataTable } from "@/table/DataTable";
import { DownloadButton } from "@/ui/Downloads";
import { integer } from "@/ui/format";
import { Panel } from "@/ui/Page";
import { Nothing } from "@/ui/states";
import classes from "./explorer.module.css";
import type { PatternRow } from "./search";

const COLUMNS = ["pattern", "support", "n_genes", "p_nominal", "p_adjusted"];

interface Props {
  taskId: string;
  /** `rows` may be only the first of its `length`. */
  table: { columns: Heading[]; rows: PatternRow[]; length: number };
  current?: number;
  onShow: (pattern: number) => void;
  ticked: Set<number>;
  onTick: (patterns: Set<number>) => void;
}

export function PatternTable({
  taskId: id,
  table: { columns, rows, length },
  current,
  onShow,
  ticked,
  onTick,
}: Props) {
  const headings = useMemo(() => columns.filter(({ name }) => COLUMNS.includes(name)), [columns]);
  const significant = rows.filter((row) => row.significant);
  const numberOf = (row: Row) => row.pattern as number;

  function toggle(pattern: number) {
    const next = new Set(ticked);
    if (!next.delete(pattern)) next.add(pattern);
    onTick(next);
  }
  const tickJust = (label: string, some: PatternRow[], disabled: boolean) => (
    <Button
      size="compact-xs"
      variant="light"
      disabled={disabled}
      onClick={() => onTick(new Set(some.map(numberOf)))}
    >
      {label}
    </Button>
  );
  const show = (row: Row) => (
    <Radio
      size="xs"
      name="pattern"
      aria-label={`Show pattern ${row.pattern}`}
      checked={row.pattern === current}
      onChange={() => onShow(numberOf(row))}
    />
  );
  const tick = (row: Row) => (
    <Checkbox
      size="xs"
      radius="sm"
      aria-label={`Tick pattern ${row.pattern}`}
      checked={ticked.has(numberOf(row))}
      onChange={() => toggle(numberOf(row))}
    />
  );

  return (
    <Panel
      title="Patterns"
      description="Click one to draw it. Tick several to merge them."
      actions={
        <DownloadButton size="xs" file={tableCsv({ id, name: "patterns" })} aria-label="CSV of all patterns">
          CSV
        </DownloadButton>
      }
    >
      <Group gap="xs">
        {tickJust("Tick the significant", significant, significant.length === 0)}
        {tickJust("Tick all", rows, ticked.size === rows.length)}
        {tickJust("Untick all", [], ticked.size === 0)}
      </Group>
      <div className={classes.patterns}>
        <DataTable
          label="Patterns"
          headings={headings}
          rows={rows}
          controls={{ Show: show, Tick: tick }}
          onClickRow={(row) => onShow(numberOf(row))}
        />
      </div>
      {rows.length < length && (
        <Nothing>
          These are the first {integer(rows.length)} of {integer(length)}. The CSV holds them all.
        </Nothing>
      )}
    </Panel>
  );
}
