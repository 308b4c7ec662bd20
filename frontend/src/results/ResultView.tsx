import { Card, Group, Stack, Tabs, Text } from "@mantine/core";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { Fragment, type ReactNode } from "react";
import { Highlights } from "@/ui/Highlights";
import { Notes } from "@/ui/Notes";
import { FigureCard } from "./FigureCard";
import type { Outline } from "./queries";
import { TableCard } from "./TableCard";

const FIRST_TAB = "Summary";

/** A tab is no wall of tables: of those after its first, only the next two are open, and only if short. */
const startsFolded = ({ length }: { length: number }, position: number) =>
  position > 2 || (position > 0 && length > 300);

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
            {outline.headline}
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
            {inTab(outline.tables).map(([name, table], k) => (
              <TableCard key={name} part={{ id, name }} table={table} folded={startsFolded(table, k)} />
            ))}
            {Object.hasOwn(extras, tab) && extras[tab]}
          </Stack>
        </Tabs.Panel>
      </Tabs>
    </Stack>
  );
}
