import { ActionIcon, Button, Group, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { FormDialog } from "@/form/FormDialog";
import type { Schema } from "@/form/schema";
import { useSchema } from "@/form/useSchema";
import { Panel } from "@/ui/Page";
import { Nothing } from "@/ui/states";
import { describeEndpoint } from "./describe";
import type { Draft, Reading } from "./useReading";

const CODES: Schema = { "x-column": "event", "x-when": { event: true } };
const ADVANCED: Schema = { "x-advanced": true };
const HINTS: Record<string, Schema> = {
  event_values: CODES,
  censored_values: CODES,
  competing_values: CODES,
  start: ADVANCED,
  earliest_of: { ...ADVANCED, items: { "x-picker": "endpoint" } },
  competing_endpoints: { ...ADVANCED, items: { "x-picker": "endpoint" } },
  unit: { "x-placeholder": "Not stated" },
  censor_after: { ...ADVANCED, "x-placeholder": "Never" },
  censor_date: ADVANCED,
};

export function Endpoints({ draft, reading }: { draft: Draft; reading: Reading }) {
  const field = useSchema("EndpointRequest", HINTS);
  const [edited, setEdited] = useState<number>();
  const endpoints = draft.endpoints ?? [];
  const save = (next: typeof endpoints) => reading.correct({ ...draft, endpoints: next });
  const remove = useMutation({
    mutationFn: (k: number) => save(endpoints.toSpliced(k, 1)),
    meta: { readOnly: true },
  });
  const busy = reading.query.isFetching || remove.isPending;

  return (
    <Panel
      title="Endpoints"
      description="What is timed, and which code means that it happened. Every result rests on this."
      actions={
        <Button
          size="xs"
          variant="default"
          leftSection={<Plus />}
          disabled={busy}
          onClick={() => setEdited(endpoints.length)}
        >
          Add an endpoint
        </Button>
      }
    >
      {endpoints.map((endpoint, k) => (
        <Group key={endpoint.name} wrap="nowrap" gap="xs">
          <Text size="sm" flex={1}>
            <b>{endpoint.name}</b>: {describeEndpoint(endpoint)}
          </Text>
          <Button
            size="xs"
            variant="subtle"
            aria-label={`Edit ${endpoint.name}`}
            disabled={busy}
            onClick={() => setEdited(k)}
          >
            Edit
          </Button>
          <ActionIcon aria-label={`Remove ${endpoint.name}`} disabled={busy} onClick={() => remove.mutate(k)}>
            <X />
          </ActionIcon>
        </Group>
      ))}
      {endpoints.length === 0 && (
        <Nothing>
          {reading.waiting
            ? "None yet: a question above is still open."
            : "None was found. Survival analyses need one; comparing two classes does not."}
        </Nothing>
      )}
      {edited !== undefined && (
        <FormDialog
          readOnly
          title="Endpoint"
          action="Apply"
          field={field}
          initial={endpoints[edited] ?? (edited ? { name: `endpoint_${edited + 1}` } : {})}
          within={["cohort", "endpoints", edited]}
          submit={(endpoint) => save(endpoints.toSpliced(edited, 1, endpoint))}
          onClose={() => setEdited(undefined)}
        />
      )}
    </Panel>
  );
}
