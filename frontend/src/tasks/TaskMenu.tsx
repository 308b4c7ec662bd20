import type { ReactNode } from "react";
import { byId, http } from "@/api/client";
import { ItemMenu } from "@/ui/ItemMenu";
import type { Task } from "./queries";

interface Props {
  task: Task;
  /** For the task's own page, which must go when the task does. */
  leave?: () => Promise<void>;
  children?: ReactNode;
}

export function TaskMenu({ task: { id, name }, leave, children }: Props) {
  return (
    <ItemMenu
      noun="result"
      name={name}
      large={Boolean(leave)}
      rename={(name) => http.PATCH("/tasks/{id}", { ...byId(id), body: { name } })}
      remove={() => http.DELETE("/tasks/{id}", byId(id)).then(leave)}
      consequence="The models, cohorts and files that it made stay."
    >
      {children}
    </ItemMenu>
  );
}
