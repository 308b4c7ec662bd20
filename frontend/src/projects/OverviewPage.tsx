import { Card, Group, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { Upload, Users } from "lucide-react";
import { api, byId, http } from "@/api/client";
import { CohortMenu } from "@/cohorts/CohortMenu";
import { NextSteps } from "@/cohorts/NextSteps";
import { type Cohort, cohortSize } from "@/cohorts/queries";
import { ChooseFiles } from "@/import/ChooseFiles";
import { isFinished } from "@/tasks/queries";
import { TaskList } from "@/tasks/TaskList";
import { StatusBadge } from "@/tasks/TaskState";
import { ItemMenu } from "@/ui/ItemMenu";
import { ButtonLink, TextLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { Pager, usePaging } from "@/ui/PagedList";
import { Empty, Loaded, Nothing } from "@/ui/states";
import { useProject } from "./project";

export function OverviewPage() {
  const navigate = useNavigate();
  const { id, name, params, canEdit, isOwner } = useProject();
  const paging = usePaging(12);
  const cohorts = api.useQuery("get", "/projects/{id}/cohorts", paging.of(id), {
    ...paging.options,
    refetchInterval: ({ state }) => state.data?.items.every(isFinished) === false && 1000,
  });
  const actions = (
    <>
      {canEdit && (
        <ButtonLink leftSection={<Upload />} to="/projects/$projectId/import" params={params}>
          Import a cohort
        </ButtonLink>
      )}
      {isOwner && (
        <ItemMenu
          large
          noun="project"
          name={name}
          rename={(name) => http.PATCH("/projects/{id}", { ...byId(id), body: { name } })}
          remove={() => http.DELETE("/projects/{id}", byId(id)).then(() => navigate({ to: "/" }))}
          consequence="All its files, cohorts, results and models go with it, for every member."
        />
      )}
    </>
  );

  return (
    <Page title={name} actions={actions}>
      <Heading>Cohorts</Heading>
      <Loaded query={cohorts} height={160}>
        {({ items, total }) => {
          if (total === 0 && canEdit) return <ChooseFiles />;
          if (total === 0)
            return (
              <Empty
                icon={<Users />}
                title="No cohorts yet"
                description="An editor or an owner can import one."
              />
            );
          return (
            <>
              <SimpleGrid cols={{ base: 1, sm: 2 }}>
                {items.map((cohort) => (
                  <CohortCard key={cohort.id} cohort={cohort} />
                ))}
              </SimpleGrid>
              <Pager paging={paging} total={total} />
            </>
          );
        }}
      </Loaded>
      <Heading>Recent results</Heading>
      <TaskList pageSize={5} empty={<Nothing>No analysis has been run yet.</Nothing>} />
    </Page>
  );
}

const Heading = ({ children }: { children: string }) => (
  <Title order={2} size="h3" mb={-8}>
    {children}
  </Title>
);

function CohortCard({ cohort }: { cohort: Cohort }) {
  const { params, canEdit } = useProject();
  return (
    <Card component="article" aria-label={cohort.name} padding="md">
      <Stack gap="md" justify="space-between" h="100%">
        <Group justify="space-between" wrap="nowrap" align="start">
          <div style={{ overflowWrap: "anywhere" }}>
            <TextLink
              fw={600}
              to="/projects/$projectId/cohorts/$cohortId"
              params={{ ...params, cohortId: cohort.id }}
            >
              {cohort.name}
            </TextLink>
            <Text size="sm" c="dimmed" lineClamp={2}>
              {cohort.error ?? cohortSize(cohort)}
            </Text>
          </div>
          {canEdit && <CohortMenu cohort={cohort} />}
        </Group>
        {cohort.status === "succeeded" ? (
          <NextSteps cohort={cohort} most={2} />
        ) : (
          <StatusBadge status={cohort.status} />
        )}
      </Stack>
    </Card>
  );
}
