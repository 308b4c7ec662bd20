import { useNavigate } from "@tanstack/react-router";
import { bodyOf, byId, http } from "@/api/client";
import { useProject } from "@/projects/project";
import type { TaskRequest } from "./queries";

const LONGEST_NAME = 200;

export function useOpenResult() {
  const navigate = useNavigate();
  const { params } = useProject();
  return ({ id }: { id: string }) =>
    navigate({ to: "/projects/$projectId/results/$taskId", params: { ...params, taskId: id } });
}

/** Submits an analysis, and goes to the page on which its result will appear. */
export function useStart() {
  const { id } = useProject();
  const open = useOpenResult();
  return (analysis: string, params: object, name: string) => {
    const body = { analysis, params, name: name.slice(0, LONGEST_NAME) } as TaskRequest;
    return bodyOf(http.POST("/projects/{id}/tasks", { ...byId(id), body })).then(open);
  };
}
