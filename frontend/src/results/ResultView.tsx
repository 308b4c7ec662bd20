import { Card, Group, Stack, Tabs, Text } from "@mantine/core";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { Fragment, type ReactNode } from "react";
import { Highlights } from "@/ui/Highlights";
import { Notes } from "@/ui/Notes";
import { FigureCard } from "./FigureCard";
import type { Outline } from "./queries";
import { TableCard } from "./TableCard";

type Table = Outline["tables"][string];

const FIRST_TAB = "Summary";

const isLong = ({ length }: Table) => length > 15;

/** A tab is no wall of tables: at most three are open, and only one of them long. */
function startsFolded(table: Table, earlier: Table[]) {
  if (earlier.length === 0) return false;
  return earlier.length > 2 || table.length > 300 || (isLong(table) && earlier.some(isLong));
}

/** A line must not break within a number such as 7.6e-05, nor within p = 0.04. */
const withWholeNumbers = (sentence: string) =>
  sentence.split(/(\b[pC] [=<] [\d.]*\d(?:e-\d+)?|[\d.]+e-\d+)/).map((part, k) =>
    k % 2 ? (
      <span key={k} style={{ whiteSpace: "nowrap" }}>
        {part}
      </span>
    ) : (
      part
    ),
  );

interface Props {
  taskId: string;
  outline: Outline;
  /** Under the highlights: what to do next. */
  lead?: ReactNode;
  /** More content by the name of its tab, after the result's own. */
  extras?: Record<string, ReactNode>;
  /** Stand in for the result's figures of these names. */
  figures?: Record<string, ReactNode>;
}

/** Any result: the finding, its notes, and its sections as tabs. The route must take `tab` in its search. */
export function ResultView({ taskId: id, outline, lead, extras = {}, figures = {} }: Props) {
  const navigate = useNavigate();
  const { tab: asked } = useSearch({ strict: false });
  const tabOf = ({ section }: { section: string }) => section || FIRST_TAB;
  const parts = [...Object.values(outline.figures), ...Object.values(outline.tables)];
  const tabs = [...new Set([FIRST_TAB, ...parts.map(tabOf), ...Object.keys(extras)])];
  const tab = tabs.find((known) => known === asked) ?? FIRST_TAB;
  const inTab = <T extends { section: string }>(all: Record<string, T>) =>
    Object.entries(all).filter(([, part]) => tabOf(part) === tab);
  const tables = inTab(outline.tables);

  return (
    <Stack>
      <Card>
        <Stack gap="lg">
          <Text
            fz={17}
            fw={500}
            lh={1.45}
            maw="100ch"
            style={{ overflowWrap: "anywhere" }}
            data-testid="headline"
          >
            {withWholeNumbers(outline.headline)}
          </Text>
          <Highlights items={outline.highlights} />
          <Group gap="xs" className="unless-empty">
            {lead}
          </Group>
        </Stack>
      </Card>
      <Notes notes={outline.notes} />
      {/* By position: Mantine makes element ids of the values, and a section's name may be any text. */}
      <Tabs
        value={String(tabs.indexOf(tab))}
        onChange={(k) =>
          navigate({ to: ".", search: { tab: Number(k) ? tabs[Number(k)] : undefined }, resetScroll: false })
        }
      >
        <Tabs.List mb="md">
          {tabs.map((name, k) => (
            <Tabs.Tab key={name} value={String(k)} px={11}>
              {name}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel key={`${id} ${tab}`} value={String(tabs.indexOf(tab))} mih="60vh">
          <Stack>
            {inTab(outline.figures).length > 0 && (
              <Group align="stretch">
                {inTab(outline.figures).map(([name, figure]) => (
                  <Fragment key={name}>
                    {figures[name] ?? <FigureCard part={{ id, name }} figure={figure} />}
                  </Fragment>
                ))}
              </Group>
            )}
            {tables.map(([name, table], k) => (
              <TableCard
                key={name}
                part={{ id, name }}
                table={table}
                folded={startsFolded(
                  table,
                  tables.slice(0, k).map(([, other]) => other),
                )}
              />
            ))}
            {Object.hasOwn(extras, tab) && extras[tab]}
          </Stack>
        </Tabs.Panel>
      </Tabs>
    </Stack>
  );
}
