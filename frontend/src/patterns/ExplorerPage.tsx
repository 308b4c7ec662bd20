import { Group, Stack, Tabs } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { useMemo, useState } from "react";
import { CohortCrumb } from "@/cohorts/CohortCrumb";
import { usePlotly } from "@/figure/Plot";
import type { Values } from "@/form/schema";
import { useProject } from "@/projects/project";
import { type Outline, outlineQuery, tableQuery } from "@/results/queries";
import type { Heading } from "@/table/columns";
import { useTask } from "@/tasks/queries";
import { TextLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { Loaded, Nothing } from "@/ui/states";
import { Chip } from "./Chip";
import { Choice } from "./Choice";
import { Clusters } from "./Clusters";
import classes from "./explorer.module.css";
import { PatternTable } from "./PatternTable";
import { SuperPattern } from "./SuperPattern";
import { COLOURS, type PatternRow, SCALES, type Search } from "./search";
import { ViewCard } from "./ViewCard";

export function ExplorerPage() {
  const { taskId } = useParams({ from: "/_account/projects/$projectId/results/$taskId/explorer" });
  const { params } = useProject();
  const task = useTask(taskId).data;
  const outline = useQuery(outlineQuery(taskId));
  const table = useQuery(tableQuery({ id: taskId, name: "patterns" }));
  usePlotly();
  return (
    <Page
      title="Pattern explorer"
      description={outline.data?.headline}
      parents={
        <>
          <TextLink to="/projects/$projectId/results/$taskId" params={{ ...params, taskId }}>
            {task?.name ?? "Result"}
          </TextLink>
          <CohortCrumb id={task?.params.cohort} />
        </>
      }
    >
      <Loaded query={outline} height={400}>
        {(outline) => (
          <Loaded query={table} height={400}>
            {(table) => (
              <Explorer
                search={searchOf(taskId, outline)}
                table={{ ...table, rows: table.rows as PatternRow[] }}
              />
            )}
          </Loaded>
        )}
      </Loaded>
    </Page>
  );
}

function searchOf(task: string, { provenance, summary }: Outline): Search {
  const params = provenance.params as Values;
  return { source: { task, cohort: String(params.cohort) }, params, samples: Number(summary.n) };
}

const bestOf = (rows: PatternRow[]) =>
  rows.reduce((best, row) => ((row.score ?? Infinity) > (best?.score ?? Infinity) ? row : best), rows[0]);

interface Props {
  search: Search;
  table: { columns: Heading[]; rows: PatternRow[]; length: number };
}

function Explorer({ search, table }: Props) {
  const { rows } = table;
  const [current, setCurrent] = useState(() => bestOf(rows)?.pattern);
  const [ticked, setTicked] = useState(new Set<number>());
  const [tab, setTab] = useState<string | null>(current ? "eisen" : "chip");
  const [look, setLook] = useState({ scale: "normalised", colours: "blue_red" });

  const merged = useMemo(() => [...ticked].sort((a, b) => a - b), [ticked]);
  const shown = useMemo(() => (current ? [current] : []), [current]);
  const chosen = merged.length > 0 ? merged : shown;
  const genes = useMemo(() => [...new Set(chosen.flatMap((k) => rows[k - 1]?.genes ?? []))], [chosen, rows]);
  const drawn = { ...search.source, ...look };

  return (
    <div className={classes.explorer}>
      <PatternTable
        taskId={search.source.task}
        table={table}
        current={current}
        onShow={setCurrent}
        ticked={ticked}
        onTick={setTicked}
      />
      <Tabs value={tab} onChange={setTab}>
        <Group justify="space-between" align="end" mb="md" gap="sm">
          <Tabs.List>
            <Tabs.Tab value="eisen">Eisen plots</Tabs.Tab>
            <Tabs.Tab value="chip">Chip</Tabs.Tab>
            <Tabs.Tab value="clustering">Clustering</Tabs.Tab>
          </Tabs.List>
          <Group gap="xs">
            {tab !== "clustering" && (
              <Choice
                label="Scale"
                data={SCALES}
                value={look.scale}
                onChange={(scale) => setLook({ ...look, scale })}
              />
            )}
            <Choice
              label="Colours"
              data={COLOURS}
              value={look.colours}
              onChange={(colours) => setLook({ ...look, colours })}
            />
          </Group>
        </Group>
        <Tabs.Panel value={tab ?? ""}>
          <Stack>
            {tab === "eisen" && !current && <Nothing>The search found no pattern to draw.</Nothing>}
            {tab === "eisen" && current && (
              <>
                <ViewCard analysis="pattern_eisen" params={{ ...drawn, patterns: shown }} figure="eisen" />
                {merged.length > 0 ? (
                  <SuperPattern params={{ ...drawn, patterns: merged }} />
                ) : (
                  <Nothing>Tick patterns to draw their union, the super-pattern, and to export them.</Nothing>
                )}
              </>
            )}
            {tab === "chip" && <Chip search={search} look={look} patterns={chosen} />}
            {tab === "clustering" && <Clusters search={search} colours={look.colours} genes={genes} />}
          </Stack>
        </Tabs.Panel>
      </Tabs>
    </div>
  );
}
