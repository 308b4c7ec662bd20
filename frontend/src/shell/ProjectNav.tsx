import { Divider, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useLocation } from "@tanstack/react-router";
import {
  ArrowLeft,
  Boxes,
  ChartSpline,
  Files,
  FileText,
  FlaskConical,
  ScrollText,
  Share2,
  Users,
  Workflow,
} from "lucide-react";
import { projectQuery } from "@/projects/project";
import { SideLink } from "@/ui/links";

export function ProjectNav({ projectId }: { projectId: string }) {
  const project = useQuery(projectQuery(projectId)).data;
  const [, , , area = "cohorts", page] = useLocation().pathname.replace(/\/$/, "").split("/");
  const here = page === "report" ? page : area === "import" ? "cohorts" : area;
  // The router would mark a link as current for every page beneath its address.
  const link = (name: string) => ({
    params: { projectId },
    active: here === name,
    activeOptions: { exact: true },
  });
  const canEdit = project && project.role !== "viewer";
  return (
    <Stack gap={2} p="sm">
      <SideLink
        to="/"
        activeOptions={{ exact: true }}
        c="dimmed"
        label="All projects"
        leftSection={<ArrowLeft />}
      />
      {project && (
        <>
          <Text fw={600} size="sm" px="sm" mt="sm" mb={6} lineClamp={2}>
            {project.name}
          </Text>
          <SideLink {...link("cohorts")} to="/projects/$projectId" label="Cohorts" leftSection={<Users />} />
          {canEdit && (
            <SideLink
              {...link("analyses")}
              to="/projects/$projectId/analyses"
              label="Analyses"
              leftSection={<FlaskConical />}
            />
          )}
          <SideLink
            {...link("workflows")}
            to="/projects/$projectId/workflows"
            label="Workflows"
            leftSection={<Workflow />}
          />
          <SideLink
            {...link("results")}
            to="/projects/$projectId/results"
            label="Results"
            leftSection={<ChartSpline />}
          />
          <SideLink
            {...link("models")}
            to="/projects/$projectId/models"
            label="Models"
            leftSection={<Boxes />}
          />
          {canEdit && (
            <SideLink
              {...link("report")}
              to="/projects/$projectId/analyses/$analysis"
              params={{ projectId, analysis: "report" }}
              label="Report"
              leftSection={<FileText />}
            />
          )}
          <Divider my="xs" color="var(--line)" />
          <SideLink
            {...link("files")}
            to="/projects/$projectId/files"
            label="Files"
            leftSection={<Files />}
          />
          <SideLink
            {...link("sharing")}
            to="/projects/$projectId/sharing"
            label="Sharing"
            leftSection={<Share2 />}
          />
          {project.role === "owner" && (
            <SideLink
              {...link("audit")}
              to="/projects/$projectId/audit"
              label="Audit log"
              leftSection={<ScrollText />}
            />
          )}
        </>
      )}
    </Stack>
  );
}
