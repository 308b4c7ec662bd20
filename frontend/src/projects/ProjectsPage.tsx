import { Badge, Button, Group, SimpleGrid, Stack, Text } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { FlaskConical, FolderOpen, Plus } from "lucide-react";
import { api, bodyOf, http, type Schemas } from "@/api/client";
import { askName } from "@/ui/dialogs";
import { humanise } from "@/ui/format";
import { CardLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { Pager, usePaging } from "@/ui/PagedList";
import { Empty, Loaded } from "@/ui/states";
import { When } from "@/ui/When";

export function ProjectsPage() {
  const navigate = useNavigate();
  const paging = usePaging(24);
  const projects = api.useQuery("get", "/projects", { params: { query: paging.query } }, paging.options);
  const open = ({ id }: { id: string }) =>
    navigate({ to: "/projects/$projectId", params: { projectId: id } });
  const example = api.useMutation("post", "/example-project", { onSuccess: open });
  const create = (name: string) => bodyOf(http.POST("/projects", { body: { name } })).then(open);

  const actions = (
    <>
      <Button
        variant="default"
        leftSection={<FlaskConical />}
        loading={example.isPending}
        onClick={() => example.mutate({})}
      >
        Try the example project
      </Button>
      <Button leftSection={<Plus />} onClick={() => askName("New project", "Create project", "", create)}>
        New project
      </Button>
    </>
  );

  return (
    <Page title="Projects" actions={Boolean(projects.data?.total) && actions}>
      <Loaded query={projects}>
        {({ items, total }) =>
          total === 0 ? (
            <Empty
              icon={<FolderOpen />}
              title="Start with a project"
              description="A project holds one study's files, cohorts, results and models. It is encrypted, and private until you share it."
            >
              {actions}
            </Empty>
          ) : (
            <>
              <SimpleGrid cols={{ base: 1, xs: 2, md: 3 }}>
                {items.map((project) => (
                  <ProjectCard key={project.id} {...project} />
                ))}
              </SimpleGrid>
              <Pager paging={paging} total={total} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function ProjectCard({ id, name, role, created_at }: Schemas["ProjectInfo"]) {
  return (
    <CardLink to="/projects/$projectId" params={{ projectId: id }}>
      <Stack gap="lg" justify="space-between" h="100%">
        <Text fw={600} lineClamp={2}>
          {name}
        </Text>
        <Group justify="space-between" fz="xs">
          <When at={created_at} />
          <Badge color={role === "owner" ? "sea" : "gray"}>{humanise(role)}</Badge>
        </Group>
      </Stack>
    </CardLink>
  );
}
