import { Card, Flex, SimpleGrid, Stack, Text } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { useParams } from "@tanstack/react-router";
import { useState } from "react";
import { SideLink, TextLink } from "@/ui/links";
import { Page, Panel } from "@/ui/Page";
import { SearchBox } from "@/ui/SearchBox";
import { Markdown } from "./Markdown";
import { CHAPTERS, type ManualPage, PAGES } from "./manual";

export function HelpPage() {
  const { _splat: path } = useParams({ from: "/help/$" });
  const page = PAGES.find((known) => known.path === path);
  return page ? <Article page={page} /> : <Contents missing={Boolean(path)} />;
}

function Contents({ missing }: { missing: boolean }) {
  const [query, setQuery] = useState("");
  const found = PAGES.filter(({ text }) => text.toLowerCase().includes(query.trim().toLowerCase()));
  return (
    <Page
      title="Help"
      description={
        missing
          ? "The manual has no such page. These are its pages."
          : "The manual, and every method with its references."
      }
      actions={<SearchBox of="the manual" value={query} onChange={setQuery} />}
    >
      <SimpleGrid cols={{ base: 1, sm: 3 }} style={{ alignItems: "start" }}>
        {CHAPTERS.map((chapter) => (
          <Panel key={chapter} title={chapter}>
            <PageLinks pages={found.filter((page) => page.chapter === chapter)} />
          </Panel>
        ))}
      </SimpleGrid>
      <Text size="sm">
        Writing a program? Try every route in the{" "}
        <TextLink to="/api-reference" underline="always">
          API reference
        </TextLink>
        .
      </Text>
    </Page>
  );
}

function Article({ page }: { page: ManualPage }) {
  useDocumentTitle(`${page.title} · Outlive`);
  return (
    <Flex gap="lg" maw={1180} mx="auto" align="start">
      <Stack component="nav" aria-label="Manual" w={250} flex="none" visibleFrom="md" gap="sm">
        {CHAPTERS.map((chapter) => (
          <div key={chapter}>
            <Text size="xs" fw={600} c="dimmed" px="sm" mb={4}>
              {chapter}
            </Text>
            <PageLinks pages={PAGES.filter((other) => other.chapter === chapter)} />
          </div>
        ))}
      </Stack>
      <Card component="article" flex={1} miw={0} p="xl">
        <Markdown page={page} />
      </Card>
    </Flex>
  );
}

function PageLinks({ pages }: { pages: ManualPage[] }) {
  return (
    <div>
      {pages.map(({ path, title }) => (
        <SideLink key={path} to="/help/$" params={{ _splat: path }} label={title} py={5} />
      ))}
      {pages.length === 0 && (
        <Text size="sm" c="dimmed">
          No page matches.
        </Text>
      )}
    </div>
  );
}
