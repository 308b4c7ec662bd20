/** The tabs that every stored result has: how it was made, and how to make it again. */

import { List, Text } from "@mantine/core";
import { MethodLink } from "@/analyses/MethodLink";
import { useAnalysis } from "@/analyses/queries";
import { BASE, type Schemas } from "@/api/client";
import { useProject } from "@/projects/project";
import { TextLink } from "@/ui/links";
import { Panel } from "@/ui/Page";
import { CopyText, Snippet } from "@/ui/Snippet";
import type { Outline } from "./queries";
import { curlSnippet, pythonSnippet } from "./snippets";

interface Props {
  task: Schemas["TaskDetail"];
  outline: Outline;
}

export function Methods({ task, outline: { methods, references } }: Props) {
  const analysis = useAnalysis(task.analysis);
  return (
    <>
      <Panel
        title="Methods"
        description="Written from the settings that were used, for a paper's methods section."
        actions={
          <>
            <MethodLink analysis={analysis} size="xs" />
            {methods && <CopyText text={methods} />}
          </>
        }
      >
        <Text size="sm" lh={1.7} maw="90ch" style={{ whiteSpace: "pre-line" }}>
          {methods || "This result needs no description of methods."}
        </Text>
      </Panel>
      {references.length > 0 && (
        <Panel title="References" actions={<CopyText text={references.join("\n")} />}>
          <List type="ordered" size="sm" spacing="xs" maw="90ch">
            {references.map((reference, k) => (
              <List.Item key={k}>{reference}</List.Item>
            ))}
          </List>
        </Panel>
      )}
    </>
  );
}

export function Reproduce({ task, outline: { provenance } }: Props) {
  const { canEdit } = useProject();
  const body = { analysis: task.analysis, params: task.params };
  const request = { api: window.location.origin + BASE, projectId: task.project_id, body };
  const seed = typeof provenance.seed === "number" ? `, with the random seed ${provenance.seed}` : "";
  return (
    <>
      <Text size="sm" c="dimmed">
        Made by Outlive {String(provenance.version)}
        {seed}. A program gets the same result with a token from{" "}
        <TextLink to="/account" underline="always">
          your account
        </TextLink>{" "}
        in OUTLIVE_TOKEN.{!canEdit && " Running it takes the role of an editor."}
      </Text>
      <Panel title="Python">
        <Snippet text={pythonSnippet(request)} />
      </Panel>
      <Panel title="curl">
        <Snippet text={curlSnippet(request)} />
      </Panel>
    </>
  );
}
