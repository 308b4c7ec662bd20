import { api, type Routes, type Schemas } from "@/api/client";

export type Task = Schemas["TaskInfo"];

export type TaskRequest =
  Routes["/projects/{id}/tasks"]["post"]["requestBody"]["content"]["application/json"];

export const isFinished = ({ status }: Pick<Task, "status">) => status !== "queued" && status !== "running";

/** The service holds each request until the work ends, or this long: so an end shows at once, and progress often. */
export const WATCHING = { wait: 0.5 };

/** For a query that asks with `WATCHING`: ask again straight away, unless the service is failing. */
export const untilFinished = ({ state }: { state: { data?: Pick<Task, "status">; error: unknown } }) =>
  state.data && !isFinished(state.data) && (state.error ? 5000 : 50);

export const useTask = (id: string) =>
  api.useQuery(
    "get",
    "/tasks/{id}",
    { params: { path: { id }, query: WATCHING } },
    { refetchInterval: (query) => untilFinished(query) },
  );
