import { api, byId, type Schemas } from "@/api/client";
import type { UseOffer } from "@/form/pickers/options";
import { useProject } from "@/projects/project";

type LibraryFile = Schemas["LibraryEntry"];
export type LibraryKind = LibraryFile["kind"];

/** The files of one kind that this project can use, or undefined until they are known. */
export function useLibrary(kind: LibraryKind | undefined) {
  const { data } = api.useQuery("get", "/projects/{id}/library", byId(useProject().id));
  return data?.filter((file) => file.kind === kind);
}

const describe = ({ release, installed }: LibraryFile) =>
  [release && `Release ${release}`, installed ? "Installed for everyone" : "In this project"]
    .filter(Boolean)
    .join(" · ");

export const useLibraryOffer: UseOffer = (_, schema) => ({
  options: (useLibrary(schema["x-library"]) ?? []).map((file) => ({
    value: file.id,
    label: file.name,
    detail: describe(file),
  })),
  nothing: "No file found",
});
