import type { ButtonProps } from "@mantine/core";
import { useProject } from "@/projects/project";
import { ButtonLink } from "@/ui/links";
import type { Preset } from "./presets";

/** A button that opens an analysis's form, partly filled in. Viewers do not see it. */
export function AnalysisLink({
  analysis,
  ...link
}: Omit<ButtonProps, "style"> & { analysis: string; search: Preset }) {
  const { params, canEdit } = useProject();
  return (
    canEdit && (
      <ButtonLink {...link} to="/projects/$projectId/analyses/$analysis" params={{ ...params, analysis }} />
    )
  );
}
