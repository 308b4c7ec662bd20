import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { bodyOf, byId, http } from "@/api/client";
import { queryClient } from "@/api/queryClient";
import type { Graph, Kinds } from "./graph";
import { type Workflow, type WorkflowState, workflowQuery } from "./queries";

/** What each part of the editor is given. */
export interface Editing {
  graph: Graph;
  kinds: Kinds;
  state: WorkflowState;
  edit: (change: (graph: Graph) => Graph) => void;
}

/** The graph as it is drawn. A draft remembers the revision that it began from, so it overwrites no other. */
export function useDraft(workflow: Workflow) {
  const [draft, setDraft] = useState<{ graph: Graph; revision: number }>();
  const { id, graph, revision } = workflow;

  const saving = useMutation({
    meta: { showsError: true },
    // Running saves first.
    mutationFn: async (goal: "save" | "run") => {
      if (draft) {
        const saved = await bodyOf(http.PUT("/workflows/{id}/graph", { ...byId(id), body: draft }));
        await queryClient.cancelQueries(workflowQuery(id));
        queryClient.setQueryData(workflowQuery(id).queryKey, saved);
        setDraft((now) => (now && now !== draft ? { ...now, revision: saved.revision } : undefined));
      }
      if (goal === "run") await http.POST("/workflows/{id}/run", byId(id));
    },
  });

  const edit: Editing["edit"] = (change) => {
    if (saving.error) saving.reset();
    setDraft((now = { graph, revision }) => ({ ...now, graph: change(now.graph) }));
  };

  async function discard() {
    saving.reset();
    setDraft(undefined);
  }

  return { graph: draft?.graph ?? graph, edit, unsaved: Boolean(draft), discard, saving };
}
