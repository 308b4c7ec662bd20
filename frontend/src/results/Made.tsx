import { Group } from "@mantine/core";
import { Boxes, Users } from "lucide-react";
import type { Schemas } from "@/api/client";
import { fileContent } from "@/api/transfers";
import { useProject } from "@/projects/project";
import { DownloadButton } from "@/ui/Downloads";
import { ButtonLink } from "@/ui/links";

/** The files, cohorts and models that a task added to the project. */
export function Made({ task: { files, cohorts, models } }: { task: Schemas["TaskDetail"] }) {
  const { params } = useProject();
  if (files.length + cohorts.length + models.length === 0) return null;
  const look = { size: "xs", variant: "light" };
  return (
    <Group gap="xs" role="group" aria-label="Saved in the project">
      {files.map(({ id, name }) => (
        <DownloadButton key={id} variant="filled" file={fileContent(id)}>
          {name}
        </DownloadButton>
      ))}
      {cohorts.map(({ id, name }) => (
        <ButtonLink
          {...look}
          key={id}
          leftSection={<Users />}
          to="/projects/$projectId/cohorts/$cohortId"
          params={{ ...params, cohortId: id }}
        >
          Cohort: {name}
        </ButtonLink>
      ))}
      {models.map(({ id, name }) => (
        <ButtonLink
          {...look}
          key={id}
          leftSection={<Boxes />}
          to="/projects/$projectId/models/$modelId"
          params={{ ...params, modelId: id }}
        >
          Model: {name}
        </ButtonLink>
      ))}
    </Group>
  );
}
