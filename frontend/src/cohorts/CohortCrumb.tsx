import { useProject } from "@/projects/project";
import { TextLink } from "@/ui/links";
import { useCohort } from "./queries";

/** A link to the cohort that a page is about, if there is one and it still exists. */
export function CohortCrumb({ id }: { id: unknown }) {
  const { params } = useProject();
  const cohort = useCohort(typeof id === "string" ? id : undefined).data;
  if (!cohort) return null;
  return (
    <>
      <span aria-hidden>·</span>
      <TextLink to="/projects/$projectId/cohorts/$cohortId" params={{ ...params, cohortId: cohort.id }}>
        {cohort.name}
      </TextLink>
    </>
  );
}
