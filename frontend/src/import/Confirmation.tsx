import { Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { api, byId, type Schemas } from "@/api/client";
import { useProject } from "@/projects/project";
import { integer } from "@/ui/format";
import { Failure } from "@/ui/states";
import type { Proposal, Reading } from "./useReading";

function countLines({ rows, patients, endpoints, genes, samples, matched }: Schemas["Counts"]) {
  const lines: [label: string, value: string][] = [["Patients", integer(patients)]];
  if (rows !== patients) lines.push(["Rows", integer(rows)]);
  for (const { name, events, competing, censored, missing } of endpoints) {
    const of = endpoints.length > 1 ? ` (${name})` : "";
    lines.push([`Events${of}`, integer(events)]);
    if (competing) lines.push([`Competing events${of}`, integer(competing)]);
    lines.push([`Censored${of}`, integer(censored)]);
    if (missing) lines.push([`No outcome${of}`, integer(missing)]);
  }
  if (typeof genes === "number") lines.push(["Genes", integer(genes)]);
  if (typeof matched === "number")
    lines.push(["Matched samples", `${integer(matched)} of ${integer(samples ?? matched)}`]);
  return lines;
}

/** The counts, the name, and the button that imports. */
export function Confirmation({ proposal, reading }: { proposal: Proposal; reading: Reading }) {
  const navigate = useNavigate();
  const { id, params } = useProject();
  const { cohort, draft, counts, problem } = proposal;
  const [typed, setTyped] = useState<string>();
  const name = typed ?? draft?.name ?? "";
  const checking = reading.query.isFetching;
  const create = api.useMutation("post", "/projects/{id}/cohorts", {
    onSuccess: (made) =>
      navigate({ to: "/projects/$projectId/cohorts/$cohortId", params: { ...params, cohortId: made.id } }),
  });

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (cohort) create.mutate({ ...byId(id), body: { ...cohort, name } });
      }}
    >
      <Stack>
        {counts && (
          <Stack component="dl" m={0} gap={6} opacity={checking ? 0.5 : 1} aria-live="polite">
            {countLines(counts).map(([label, value]) => (
              <Group key={label} justify="space-between" wrap="nowrap">
                <Text component="dt" size="sm" c="dimmed">
                  {label}
                </Text>
                <Text component="dd" m={0} fw={600}>
                  {value}
                </Text>
              </Group>
            ))}
          </Stack>
        )}
        {reading.waiting ? (
          <Text size="sm">Answer the open questions first.</Text>
        ) : (
          <Failure error={problem} />
        )}
        <TextInput
          label="Name of the cohort"
          required
          maxLength={200}
          value={name}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Button type="submit" disabled={!cohort || Boolean(problem)} loading={checking || create.isPending}>
          Import
        </Button>
        {reading.corrected && (
          <Button variant="subtle" size="xs" onClick={reading.startOver}>
            Undo my corrections
          </Button>
        )}
      </Stack>
    </form>
  );
}
