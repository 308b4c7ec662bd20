import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { api, byId, type Schemas } from "@/api/client";
import { FIXED } from "@/api/queryClient";
import { isFinished } from "@/tasks/queries";
import type { Graph } from "./graph";

export type Workflow = Schemas["WorkflowDetail"];
export type WorkflowState = Schemas["WorkflowState"];
export type BlockState = Schemas["BlockState"];

export const workflowQuery = (id: string) => api.queryOptions("get", "/workflows/{id}", byId(id));

export const useCatalogue = () => api.useQuery("get", "/workflow-catalogue", {}, FIXED);

export const isRunning = (state?: WorkflowState) =>
  Object.values(state?.blocks ?? {}).some(({ task }) => task && !isFinished(task));

/** The service's verdict on the graph as it is drawn, saved or not. It follows the tasks while they run. */
export function useCheck(id: string, graph: Graph) {
  // Moving a block changes no verdict.
  const [settled] = useDebouncedValue(
    JSON.stringify({ ...graph, blocks: graph.blocks.map((block) => ({ ...block, x: 0, y: 0 })) }),
    200,
  );
  return api.useQuery(
    "post",
    "/workflows/{id}/check",
    { ...byId(id), body: JSON.parse(settled) as Graph },
    {
      gcTime: 0,
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => isRunning(state.data) && (state.error ? 5000 : 600),
    },
  );
}
