import { Card, Group, Pagination, Stack, Table, VisuallyHidden } from "@mantine/core";
import { keepPreviousData, type UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { Loaded } from "./states";

export function usePaging(limit = 25) {
  const [page, setPage] = useState(1);
  const options = { placeholderData: keepPreviousData };
  const query = { offset: (page - 1) * limit, limit };
  /** The request for this page of what a project holds. */
  const of = (id: string) => ({ params: { path: { id }, query } });
  return { page, setPage, query, of, options };
}

export type Paging = ReturnType<typeof usePaging>;

export function Pager({ paging, total }: { paging: Paging; total: number }) {
  const pages = Math.max(1, Math.ceil(total / paging.query.limit));
  // Deleting the last item of the last page takes that page away.
  useEffect(() => {
    if (paging.page > pages) paging.setPage(pages);
  });
  if (pages === 1) return null;
  return (
    <Group justify="center">
      <Pagination
        size="sm"
        total={pages}
        value={paging.page}
        onChange={paging.setPage}
        getControlProps={(control) => ({ "aria-label": `${control} page` })}
      />
    </Group>
  );
}

interface Props<Item> {
  query: UseQueryResult<{ items: Item[]; total: number }>;
  paging: Paging;
  /** Each column's heading and cell. */
  columns: Record<string, (item: Item) => ReactNode>;
  actions?: (item: Item) => ReactNode;
  empty: ReactNode;
  /** Without a card of its own. */
  plain?: boolean;
}

/** One of the service's lists, a page at a time. */
export function PagedList<Item extends object>(props: Props<Item>) {
  const { query, paging, columns, actions, empty, plain } = props;
  return (
    <Loaded query={query}>
      {({ items, total }) => {
        if (total === 0) return empty;
        const list = (
          <Stack gap="sm">
            <Table.ScrollContainer minWidth={480} type="native">
              <Table verticalSpacing="xs" borderColor="var(--line)">
                <Table.Thead fz="xs" c="dimmed">
                  <Table.Tr>
                    {Object.keys(columns).map((heading) => (
                      <Table.Th key={heading} fw={600}>
                        {heading}
                      </Table.Th>
                    ))}
                    {actions && (
                      <Table.Th w={1} pos="relative">
                        <VisuallyHidden>Actions</VisuallyHidden>
                      </Table.Th>
                    )}
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {items.map((item, row) => (
                    <Table.Tr key={"id" in item ? String(item.id) : row}>
                      {Object.entries(columns).map(([heading, cell], k) => (
                        <Table.Td key={heading} style={{ overflowWrap: k ? undefined : "anywhere" }}>
                          {cell(item)}
                        </Table.Td>
                      ))}
                      {actions && <Table.Td py={0}>{actions(item)}</Table.Td>}
                    </Table.Tr>
                  ))}
                </Table.Tbody>
              </Table>
            </Table.ScrollContainer>
            <Pager paging={paging} total={total} />
          </Stack>
        );
        return plain ? list : <Card py="xs">{list}</Card>;
      }}
    </Loaded>
  );
}
