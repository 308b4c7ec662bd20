import { useSuspenseQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { api, byId } from "@/api/client";

export const projectQuery = (id: string) =>
  api.queryOptions("get", "/projects/{id}", byId(id), { staleTime: 60_000 });

/** The project of the page, and what the user may do in it. */
export function useProject() {
  const { projectId } = useParams({ from: "/_account/projects/$projectId" });
  const { data } = useSuspenseQuery(projectQuery(projectId));
  return { ...data, params: { projectId }, canEdit: data.role !== "viewer", isOwner: data.role === "owner" };
}
