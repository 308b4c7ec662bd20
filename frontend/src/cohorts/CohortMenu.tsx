import { byId, http } from "@/api/client";
import { ItemMenu } from "@/ui/ItemMenu";
import type { Cohort } from "./queries";

export function CohortMenu({ cohort: { id, name }, leave }: { cohort: Cohort; leave?: () => Promise<void> }) {
  return (
    <ItemMenu
      noun="cohort"
      name={name}
      large={Boolean(leave)}
      rename={(name) => http.PATCH("/cohorts/{id}", { ...byId(id), body: { name } })}
      remove={() => http.DELETE("/cohorts/{id}", byId(id)).then(leave)}
      consequence="Its files, and the results and models that were made from it, stay."
    />
  );
}
