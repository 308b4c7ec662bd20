import { Button, Card, Group, Menu, Modal, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useBlocker, useParams } from "@tanstack/react-router";
import { BookOpen, Play, Plus, Square } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { api, byId } from "@/api/client";
import { useProject } from "@/projects/project";
import { confirm } from "@/ui/dialogs";
import { ButtonLink, TextLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { Failure, Loaded } from "@/ui/states";
import { BlockList } from "./BlockList";
import { BlockPanel } from "./BlockPanel";
import { Canvas } from "./Canvas";
import { blockOf, type Kind, withBlock } from "./graph";
import { KindIcon } from "./marks";
import { isRunning, useCatalogue, useCheck, type Workflow, workflowQuery } from "./queries";
import { useDraft } from "./useDraft";
import { WorkflowMenu } from "./WorkflowMenu";
import classes from "./workflows.module.css";

export function EditorPage() {
  const { workflowId } = useParams({ from: "/_account/projects/$projectId/workflows/$workflowId" });
  const catalogue = useCatalogue();
  return (
    <Loaded query={useQuery(workflowQuery(workflowId))} height={560}>
      {(workflow) => (
        <Loaded query={catalogue} height={560}>
          {({ kinds }) => <Editor workflow={workflow} offered={kinds} />}
        </Loaded>
      )}
    </Loaded>
  );
}

function Editor({ workflow, offered }: { workflow: Workflow; offered: Kind[] }) {
  const { params, canEdit } = useProject();
  const kinds = useMemo(() => Object.fromEntries(offered.map((kind) => [kind.name, kind])), [offered]);
  const { graph, edit, unsaved, discard, saving } = useDraft(workflow);
  const check = useCheck(workflow.id, graph);
  const state = check.data ?? workflow.state;
  const stop = api.useMutation("post", "/workflows/{id}/cancel");
  const [selected, select] = useState<string>();
  const block = blockOf(graph, selected);
  const panel = useRef<HTMLDivElement>(null);

  /** The control that was used is about to go, so the keyboard goes on from the top of the panel. */
  function open(id?: string) {
    flushSync(() => select(id));
    panel.current?.focus();
  }

  function add(kind: Kind) {
    // Never the id of a removed block, whose task the new one would inherit.
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    edit((old) => withBlock(old, kinds, kind, id));
    open(id);
  }

  const actions = (
    <>
      <Button variant="default" disabled={!unsaved} onClick={() => saving.mutate("save")}>
        Save
      </Button>
      {isRunning(state) && (
        <Button variant="default" leftSection={<Square />} onClick={() => stop.mutate(byId(workflow.id))}>
          Stop
        </Button>
      )}
      <Button
        leftSection={<Play />}
        loading={saving.isPending}
        onClick={() => saving.mutate("run", { onSuccess: () => select(undefined) })}
      >
        Run
      </Button>
      <WorkflowMenu workflow={workflow} graph={graph} />
    </>
  );
  const discarding = { title: "Discard your changes?", action: "Discard", submit: discard };
  const shared = { graph, kinds, state, edit };

  return (
    <Page
      title={workflow.name}
      actions={canEdit && actions}
      parents={
        <TextLink to="/projects/$projectId/workflows" params={params} activeOptions={{ exact: true }}>
          Workflows
        </TextLink>
      }
    >
      <Failure
        title={saving.variables === "run" ? "It was not started" : "It was not saved"}
        error={saving.error}
      />
      <Failure title="It could not be checked" error={check.error} />
      <Card p={0} className={classes.editor}>
        <div className={classes.drawing}>
          <Group gap="xs" p="xs" className={classes.toolbar}>
            {canEdit && <AddMenu offered={offered} add={add} />}
            <Text size="sm" c="dimmed" role="status" ml="auto">
              {canEdit && (unsaved ? "Unsaved changes" : "Saved")}
            </Text>
            {unsaved && (
              <Button
                size="xs"
                variant="subtle"
                onClick={() => confirm(discarding, "The workflow goes back to how it was last saved.")}
              >
                Discard
              </Button>
            )}
            <ButtonLink
              size="xs"
              variant="subtle"
              leftSection={<BookOpen />}
              target="_blank"
              to="/help/$"
              params={{ _splat: "workflows" }}
            >
              About workflows
            </ButtonLink>
          </Group>
          <Canvas {...shared} selected={block?.id} select={select} />
        </div>
        {/* React Flow leaves the keys alone within "nokey". */}
        <section
          key={block?.id}
          ref={panel}
          tabIndex={-1}
          aria-label={block ? `Settings of ${block.name}` : "Blocks"}
          className={`${classes.panel} nokey`}
        >
          {block ? (
            <BlockPanel {...shared} block={block} close={() => open()} />
          ) : (
            <BlockList {...shared} open={open} />
          )}
        </section>
      </Card>
      <LeavingGuard unsaved={unsaved} save={() => saving.mutateAsync("save")} />
    </Page>
  );
}

function AddMenu({ offered, add }: { offered: Kind[]; add: (kind: Kind) => void }) {
  return (
    <Menu position="bottom-start" width={340} returnFocus={false}>
      <Menu.Target>
        <Button size="xs" variant="light" leftSection={<Plus />}>
          Add a block
        </Button>
      </Menu.Target>
      <Menu.Dropdown className="nokey">
        {offered.map((kind) => (
          <Menu.Item
            key={kind.name}
            aria-label={kind.title}
            aria-description={kind.description}
            leftSection={<KindIcon kind={kind.name} />}
            onClick={() => add(kind)}
          >
            {kind.title}
            <Text size="xs" c="dimmed">
              {kind.description}
            </Text>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

function LeavingGuard({ unsaved, save }: { unsaved: boolean; save: () => Promise<unknown> }) {
  const { status, proceed, reset } = useBlocker({
    shouldBlockFn: () => true,
    disabled: !unsaved,
    withResolver: true,
  });
  return (
    <Modal
      title="Save your changes?"
      className="nokey"
      opened={status === "blocked"}
      onClose={() => reset?.()}
    >
      <Group justify="end" gap="xs">
        <Button variant="default" onClick={proceed}>
          Leave without saving
        </Button>
        <Button data-autofocus onClick={() => save().then(proceed, reset)}>
          Save and leave
        </Button>
      </Group>
    </Modal>
  );
}
