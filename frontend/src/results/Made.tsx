import { Button, Group, Menu } from "@mantine/core";
import { Boxes, ChevronDown, Users } from "lucide-react";
import type { Schemas } from "@/api/client";
import { fileContent } from "@/api/transfers";
import { useProject } from "@/projects/project";
import { DownloadButton } from "@/ui/Downloads";
import { ButtonLink, MenuLink } from "@/ui/links";

/** The files, cohorts and models that a task added to the project. */
export function Made({ task: { files, cohorts, models } }: { task: Schemas["TaskDetail"] }) {
  const { params } = useProject();
  if (files.length + cohorts.length + models.length === 0) return null;
  const look = { size: "xs", variant: "light" };
  const modelPage = (modelId: string) =>
    ({ to: "/projects/$projectId/models/$modelId", params: { ...params, modelId } }) as const;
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
      {models.length === 1 && models[0] && (
        <ButtonLink {...look} {...modelPage(models[0].id)} leftSection={<Boxes />}>
          Model: {models[0].name}
        </ButtonLink>
      )}
      {models.length > 1 && (
        <Menu position="bottom-start">
          <Menu.Target>
            <Button {...look} leftSection={<Boxes />} rightSection={<ChevronDown />}>
              {models.length} saved models
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {models.map(({ id, name }) => (
              <MenuLink key={id} {...modelPage(id)}>
                {name}
              </MenuLink>
            ))}
          </Menu.Dropdown>
        </Menu>
      )}
    </Group>
  );
}
