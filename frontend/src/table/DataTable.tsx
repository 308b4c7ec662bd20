import { Anchor, Group, Stack, Text, UnstyledButton } from "@mantine/core";
import {
  createColumnHelper,
  createSortedRowModel,
  rowSortingFeature,
  tableFeatures,
  useTable,
} from "@tanstack/react-table";
import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo, useRef, useState } from "react";
import { counted, integer } from "@/ui/format";
import { SearchBox } from "@/ui/SearchBox";
import {
  cellLink,
  cellText,
  columnWidth,
  compareCells,
  type Heading,
  isNumeric,
  type Row,
  searchRows,
} from "./columns";
import classes from "./DataTable.module.css";

const ROW_HEIGHT = 34;
const SEARCH_FROM = 16;
const VIRTUAL_FROM = 100;
const WRAP_FROM = 28;

const features = tableFeatures({ rowSortingFeature, sortedRowModel: createSortedRowModel() });
const helper = createColumnHelper<typeof features, Row>();

interface Props {
  /** Names the table for screen readers. */
  label: string;
  /** Both lists must keep their identity between renders. */
  headings: Heading[];
  rows: Row[];
  /** Leading columns of controls, by their headings. */
  controls?: Record<string, (row: Row) => ReactNode>;
  /** A shortcut for the mouse: one of the controls must do the same. */
  onClickRow?: (row: Row) => void;
}

/** A sortable, searchable table. A long one draws only the rows in view. */
export function DataTable({ label, headings, rows, controls = {}, onClickRow }: Props) {
  const [query, setQuery] = useState("");
  const settledQuery = useDeferredValue(query);
  const data = useMemo(() => searchRows(rows, headings, settledQuery), [rows, headings, settledQuery]);
  const columns = useMemo(() => helper.columns(headings.map(sortableColumn)), [headings]);
  const table = useTable({ features, columns, data, sortDescFirst: false, enableMultiSort: false });
  const sorted = table.getRowModel().rows;

  const virtual = rows.length >= VIRTUAL_FROM;
  const widths = useMemo(
    () => (virtual ? headings.map((heading) => columnWidth(rows, heading)) : []),
    [virtual, rows, headings],
  );
  const scroller = useRef<HTMLElement>(null);
  const toTop = () => scroller.current?.scrollTo({ top: 0 });
  const virtualizer = useVirtualizer({
    enabled: virtual,
    count: sorted.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  });
  const inView = virtualizer.getVirtualItems();
  const first = inView[0]?.index ?? 0;
  const end = virtual ? first + inView.length : sorted.length;

  return (
    <Stack gap="xs">
      {rows.length >= SEARCH_FROM && (
        <Group justify="space-between">
          <SearchBox
            size="xs"
            of={label}
            value={query}
            onChange={(text) => {
              setQuery(text);
              toTop();
            }}
          />
          <Text size="xs" c="dimmed" aria-live="polite">
            {data !== rows && `${integer(data.length)} of `}
            {counted(rows.length, "row")}
          </Text>
        </Group>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={scroller} className={classes.scroller} tabIndex={0} aria-label={`Rows of ${label}`}>
        <table
          className={classes.table}
          data-virtual={virtual || undefined}
          aria-label={label}
          aria-rowcount={sorted.length + 1}
        >
          <thead>
            <tr aria-rowindex={1}>
              {Object.keys(controls).map((name) => (
                <th key={name}>{name}</th>
              ))}
              {headings.map((heading, k) => {
                const column = table.getColumn(String(k));
                const order = column?.getIsSorted();
                return (
                  <th
                    key={k}
                    style={{ width: widths[k] }}
                    data-numeric={isNumeric(heading) || undefined}
                    aria-sort={order ? `${order}ending` : undefined}
                  >
                    <UnstyledButton
                      className={classes.sorter}
                      aria-label={heading.label || "Row"}
                      onClick={() => {
                        column?.toggleSorting();
                        toTop();
                      }}
                    >
                      {heading.label}
                      {order && (order === "asc" ? <ArrowUp /> : <ArrowDown />)}
                    </UnstyledButton>
                  </th>
                );
              })}
            </tr>
          </thead>
          <tbody>
            <Spacer rows={first} />
            {sorted.slice(first, end).map((row, k) => (
              <tr
                key={row.id}
                aria-rowindex={first + k + 2}
                onClick={({ target }) => target instanceof HTMLInputElement || onClickRow?.(row.original)}
              >
                {Object.entries(controls).map(([name, control]) => (
                  <td key={name}>{control(row.original)}</td>
                ))}
                {headings.map((heading, c) => (
                  <Cell key={c} row={row.original} heading={heading} />
                ))}
              </tr>
            ))}
            <Spacer rows={sorted.length - end} />
          </tbody>
        </table>
      </section>
      {sorted.length === 0 && (
        <Text size="sm" c="dimmed" ta="center" py="sm">
          {rows.length === 0 ? "This table has no rows." : "No row matches the search."}
        </Text>
      )}
    </Stack>
  );
}

// Columns go by position: a name such as "ph.ecog" would be read as a path.
const sortableColumn = ({ name }: Heading, position: number) =>
  helper.accessor((row): unknown => row[name] ?? undefined, {
    id: String(position),
    sortUndefined: "last",
    sortFn: (a, b) => compareCells(a.original[name], b.original[name]),
  });

const Spacer = ({ rows }: { rows: number }) =>
  rows > 0 && <tr aria-hidden style={{ height: rows * ROW_HEIGHT }} />;

function Cell({ row, heading }: { row: Row; heading: Heading }) {
  const text = cellText(row, heading);
  const link = cellLink(row, heading);
  const short = text.length < WRAP_FROM;
  return (
    <td
      data-numeric={isNumeric(heading) || undefined}
      data-short={short || undefined}
      title={short ? undefined : text}
    >
      {link ? (
        <Anchor inherit href={link} target="_blank" rel="noreferrer">
          {text}
        </Anchor>
      ) : (
        text
      )}
    </td>
  );
}
