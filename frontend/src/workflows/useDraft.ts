import { useMutation } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { bodyOf, byId, http } from "@/api/client";
import { queryClient } from "@/api/queryClient";
import { type Graph, type Kinds, spreadOut } from "./graph";
import { begun, edited, type History, stepped } from "./history";
import { type Workflow, type WorkflowState, workflowQuery } from "./queries";

/** What each part of the editor is given. */
export interface Editing {
  graph: Graph;
  kinds: Kinds;
  state: WorkflowState;
  /** Edits of one `subject` in quick succession are undone together. */
  edit: (change: (graph: Graph) => Graph, subject?: string) => void;
}

interface Draft {
  history: History<Graph>;
  /** What was last loaded or saved. Saving names its revision, so it overwrites no other. */
  saved: { graph: Graph; revision: number };
}

const isUnsaved = ({ history, saved }: Draft) => history.present !== saved.graph;

/** A draft without changes gives way to what someone else has saved since. */
const inForce = (draft: Draft | undefined, { graph, revision }: Workflow): Draft =>
  draft && (isUnsaved(draft) || draft.saved.revision >= revision)
    ? draft
    : { history: begun(graph), saved: { graph, revision } };

export type Drafting = ReturnType<typeof useDraft>;

/** The graph as it is drawn, with the steps that led to it. */
export function useDraft(loaded: Workflow) {
  const workflow = { ...loaded, graph: useMemo(() => spreadOut(loaded.graph), [loaded.graph]) };
  const [kept, setDraft] = useState<Draft>();
  // Counts the changes that no control made, after which a control's own state is out of date.
  const [jumps, setJumps] = useState(0);
  const draft = inForce(kept, workflow);
  const { past, present: graph, future } = draft.history;
  const { id } = workflow;

  const saving = useMutation({
    meta: { showsError: true },
    // Running saves first.
    mutationFn: async (goal: "save" | "run") => {
      if (isUnsaved(draft)) {
        const body = { graph, revision: draft.saved.revision };
        const stored = await bodyOf(http.PUT("/workflows/{id}/graph", { ...byId(id), body }));
        await queryClient.cancelQueries(workflowQuery(id));
        setDraft((now) => now && { ...now, saved: { graph, revision: stored.revision } });
        queryClient.setQueryData(workflowQuery(id).queryKey, stored);
      }
      if (goal === "run") await http.POST("/workflows/{id}/run", byId(id));
    },
  });

  function update(change: (history: History<Graph>) => History<Graph>) {
    if (saving.error) saving.reset();
    setDraft((old) => {
      const now = inForce(old, workflow);
      return { ...now, history: change(now.history) };
    });
  }

  const edit: Editing["edit"] = (change, subject) => {
    const stroke = { subject, at: performance.now() };
    update((history) => edited(history, change(history.present), stroke));
  };

  function step(by: -1 | 1) {
    update((history) => stepped(history, by));
    setJumps((count) => count + 1);
  }

  async function discard() {
    saving.reset();
    setDraft(undefined);
    setJumps((count) => count + 1);
  }

  return {
    graph,
    edit,
    undo: past.length > 0 ? () => step(-1) : undefined,
    redo: future.length > 0 ? () => step(1) : undefined,
    discard,
    jumps,
    unsaved: isUnsaved(draft),
    saving,
  };
}
