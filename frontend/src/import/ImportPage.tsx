import { Box, Button, Flex, Stack, Text } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { FactsContext } from "@/form/pickers/facts";
import { Picker } from "@/form/pickers/Picker";
import { useProject } from "@/projects/project";
import { TextLink } from "@/ui/links";
import { Notes } from "@/ui/Notes";
import { Page, Panel } from "@/ui/Page";
import { Failure, Loaded } from "@/ui/states";
import { ChooseFiles, useImportOf } from "./ChooseFiles";
import { Columns } from "./Columns";
import { Confirmation } from "./Confirmation";
import { Endpoints } from "./Endpoints";
import { FilePreviews } from "./FilePreviews";
import { Questions } from "./Questions";
import { type Proposal, useReading } from "./useReading";

export function ImportPage() {
  const { params } = useProject();
  const { files = [] } = useSearch({ from: "/_account/projects/$projectId/import" });
  const importOf = useImportOf();
  return (
    <Page
      title="Import a cohort"
      parents={
        <TextLink to="/projects/$projectId" params={params}>
          Cohorts
        </TextLink>
      }
    >
      <Flex
        gap="md"
        direction={{ base: "column", sm: files.length > 0 ? "row-reverse" : "column" }}
        align={{ sm: files.length > 0 ? "end" : "stretch" }}
      >
        <Box flex={{ sm: files.length > 0 ? 1 : "none" }} miw={0}>
          <ChooseFiles compact={files.length > 0} />
        </Box>
        <Box flex={{ sm: files.length > 0 ? 1 : "none" }} miw={0}>
          <Picker
            kind="file"
            most={50}
            label={files.length > 0 ? "Files of this cohort" : "Or use files that are in the project"}
            placeholder="Choose"
            value={files}
            onChange={importOf}
          />
        </Box>
      </Flex>
      {files.length > 0 && <Review key={files.join()} files={files} />}
    </Page>
  );
}

function factsOf({ columns = [], counts }: Proposal) {
  return {
    columns: columns.map(({ name, type, values, counts }) => ({ name, type, levels: counts && values })),
    endpoints: counts?.endpoints ?? [],
  };
}

function Review({ files }: { files: string[] }) {
  const reading = useReading(files);
  const { query, answers, corrected, startOver } = reading;
  if (query.error && (corrected || Object.keys(answers).length > 0)) {
    return (
      <Failure error={query.error}>
        <Button size="xs" variant="default" onClick={startOver}>
          Back to the first reading
        </Button>
      </Failure>
    );
  }
  return (
    <>
      {query.isPending && (
        <Text size="sm" c="dimmed">
          Reading the files…
        </Text>
      )}
      <Loaded query={query} height={320}>
        {(proposal) => (
          <FactsContext value={factsOf(proposal)}>
            <Flex gap="md" align={{ md: "start" }} direction={{ base: "column", md: "row" }}>
              <Stack flex={{ md: 1 }} miw={0}>
                <Questions questions={proposal.questions} reading={reading} />
                <Notes notes={proposal.notes ?? []} />
                {proposal.draft && <Endpoints draft={proposal.draft} reading={reading} />}
                <FilePreviews proposal={proposal} reading={reading} />
                {proposal.draft && Boolean(proposal.columns?.length) && (
                  <Columns columns={proposal.columns ?? []} draft={proposal.draft} reading={reading} />
                )}
              </Stack>
              <Box w={{ md: 320 }} pos={{ md: "sticky" }} top={72}>
                <Panel title="What will be imported">
                  <Confirmation proposal={proposal} reading={reading} />
                </Panel>
              </Box>
            </Flex>
          </FactsContext>
        )}
      </Loaded>
    </>
  );
}
