import { SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { useState } from "react";
import { useCohort } from "@/cohorts/queries";
import { useProject } from "@/projects/project";
import { CardLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { SearchBox } from "@/ui/SearchBox";
import { Loaded, Nothing } from "@/ui/states";
import { type Analysis, useAnalyses } from "./queries";

export function CataloguePage() {
  const { params } = useProject();
  const preset = useSearch({ from: "/_account/projects/$projectId/analyses" });
  const cohort = useCohort(preset.cohort).data;
  const [query, setQuery] = useState("");
  const matches = ({ question, title, description }: Analysis) =>
    question && `${title} ${description}`.toLowerCase().includes(query.trim().toLowerCase());

  return (
    <Page
      title="Analyses"
      description={`Start from the question that you want answered${cohort ? ` about ${cohort.name}` : ""}.`}
      actions={<SearchBox of="the analyses" value={query} onChange={setQuery} />}
    >
      <Loaded query={useAnalyses()} height={400}>
        {(analyses) => {
          const groups = [...Map.groupBy(analyses.filter(matches), ({ question }) => question)];
          if (groups.length === 0) return <Nothing>No analysis matches the search.</Nothing>;
          return groups.map(([question, members]) => (
            <Stack key={question} component="section" gap="xs">
              <Title order={2} size="h3">
                {question}
              </Title>
              <SimpleGrid cols={{ base: 1, xs: 2, lg: 3 }} spacing="sm">
                {members.map(({ name, title, description }) => (
                  <CardLink
                    key={name}
                    padding="md"
                    to="/projects/$projectId/analyses/$analysis"
                    params={{ ...params, analysis: name }}
                    search={preset}
                  >
                    <Text fw={600} size="sm" c="var(--mantine-color-anchor)">
                      {title}
                    </Text>
                    <Text size="sm" c="dimmed" mt={2}>
                      {description}
                    </Text>
                  </CardLink>
                ))}
              </SimpleGrid>
            </Stack>
          ));
        }}
      </Loaded>
    </Page>
  );
}
