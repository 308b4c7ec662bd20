import { Button, Card } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { Play, Square } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { api, byId } from "@/api/client";
import { useProject } from "@/projects/project";
import { TextLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { Failure, Loaded } from "@/ui/states";
import { BlockList } from "./BlockList";
import { BlockPanel } from "./BlockPanel";
import { Canvas } from "./Canvas";
import { blockOf, type Kind, withBlock } from "./graph";
import { LeavingGuard } from "./LeavingGuard";
import { isRunning, useCatalogue, useCheck, type Workflow, workflowQuery } from "./queries";
import { Toolbar } from "./Toolbar";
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
  const draft = useDraft(workflow);
  const { graph, edit, unsaved, saving } = draft;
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
      <Button variant="default" disabled={!unsaved || saving.isPending} onClick={() => saving.mutate("save")}>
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
          <Toolbar draft={draft} offered={offered} add={add} />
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
            <BlockPanel key={draft.jumps} {...shared} block={block} close={() => open()} />
          ) : (
            <BlockList {...shared} open={open} />
          )}
        </section>
      </Card>
      <LeavingGuard {...draft} />
    </Page>
  );
}
