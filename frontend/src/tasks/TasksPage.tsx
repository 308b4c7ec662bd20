import { ChartSpline } from "lucide-react";
import { useProject } from "@/projects/project";
import { ButtonLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { TaskList } from "./TaskList";

export function TasksPage() {
  const { params, canEdit } = useProject();
  const start = canEdit && (
    <ButtonLink to="/projects/$projectId/analyses" params={params}>
      New analysis
    </ButtonLink>
  );
  return (
    <Page title="Results" actions={start}>
      <TaskList
        empty={
          <Empty
            icon={<ChartSpline />}
            title="No results yet"
            description="Every analysis is kept here, with its figures, tables and settings."
          />
        }
      />
    </Page>
  );
}
