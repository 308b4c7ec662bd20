import { Button } from "@mantine/core";
import { CircleAlert, Compass, Eye } from "lucide-react";
import { useProject } from "@/projects/project";
import { ButtonLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { Empty } from "@/ui/states";

export function NotFound() {
  return (
    <Page narrow title="Not found">
      <Empty
        icon={<Compass />}
        title="There is nothing here"
        description="It may have been deleted, or it has not been shared with you."
      >
        <ButtonLink to="/">Go to your projects</ButtonLink>
      </Empty>
    </Page>
  );
}

export function NotAllowed({ needs }: { needs: string }) {
  const { params } = useProject();
  return (
    <Page narrow title="Not open to you">
      <Empty
        icon={<Eye />}
        title={`This page is for ${needs}`}
        description="An owner of the project can change your role."
      >
        <ButtonLink to="/projects/$projectId" params={params}>
          Back to the project
        </ButtonLink>
      </Empty>
    </Page>
  );
}

export function Crashed({ error }: { error: unknown }) {
  return (
    <Page narrow title="Something went wrong">
      <Empty
        icon={<CircleAlert />}
        title="This page could not be shown"
        description={error instanceof Error ? error.message : String(error)}
      >
        <Button onClick={() => window.location.reload()}>Reload the page</Button>
      </Empty>
    </Page>
  );
}
