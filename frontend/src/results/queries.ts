import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, bodyOf, byId, http, type Schemas } from "@/api/client";
import { FIXED, queryClient } from "@/api/queryClient";
import { AS_FILE } from "@/api/transfers";
import type { Values } from "@/form/schema";
import { useProject } from "@/projects/project";
import { isFinished, type TaskRequest } from "@/tasks/queries";

export type Outline = Schemas["ResultOutline"];

/** Names one table or figure of a result. */
export interface Part {
  id: string;
  name: string;
}

export const outlineQuery = (id: string) => api.queryOptions("get", "/tasks/{id}/outline", byId(id), FIXED);

export const figureQuery = (path: Part) =>
  api.queryOptions(
    "get",
    "/tasks/{id}/figures/{name}/plotly",
    { params: { path } },
    { ...FIXED, structuralSharing: false },
  );

export const tableQuery = (path: Part, query?: { offset: number; limit: number }) =>
  api.queryOptions(
    "get",
    "/tasks/{id}/tables/{name}",
    { params: { path, query } },
    { ...FIXED, structuralSharing: false },
  );

export const tableCsv = (path: Part) => () =>
  http.GET("/tasks/{id}/tables/{name}/csv", { params: { path }, ...AS_FILE });

export const geneLists = (id: string) => () =>
  http.GET("/tasks/{id}/gene-lists", { ...byId(id), ...AS_FILE });

/** Runs a quick analysis only to be looked at: it is not listed, and viewers may ask too. */
export function useView(analysis: string, params: Values) {
  const project = useProject();
  return useQuery({
    ...FIXED,
    queryKey: ["view", analysis, params],
    placeholderData: keepPreviousData,
    queryFn: async () => {
      const body = { analysis, params } as TaskRequest;
      let task = await bodyOf(http.POST("/projects/{id}/views", { ...byId(project.id), body }));
      while (!isFinished(task)) {
        task = await bodyOf(
          http.GET("/tasks/{id}", { params: { path: { id: task.id }, query: { wait: 25 } } }),
        );
      }
      if (task.status !== "succeeded") throw new Error(task.error ?? "The work was cancelled.");
      return { taskId: task.id, outline: await queryClient.fetchQuery(outlineQuery(task.id)) };
    },
  });
}
