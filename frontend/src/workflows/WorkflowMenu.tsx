import { Menu } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { Copy } from "lucide-react";
import { bodyOf, byId, http } from "@/api/client";
import { useProject } from "@/projects/project";
import { askName } from "@/ui/dialogs";
import { ItemMenu } from "@/ui/ItemMenu";
import type { Graph } from "./graph";

/** Saves a graph as a new workflow, and opens it. */
export function useCreate() {
  const navigate = useNavigate();
  const { id, params } = useProject();
  return async (name: string, graph: Graph) => {
    const made = await bodyOf(http.POST("/projects/{id}/workflows", { ...byId(id), body: { name, graph } }));
    await navigate({
      to: "/projects/$projectId/workflows/$workflowId",
      params: { ...params, workflowId: made.id },
      ignoreBlocker: true,
    });
  };
}

interface Props {
  workflow: { id: string; name: string };
  /** In the editor: the graph as it is drawn. */
  graph?: Graph;
}

export function WorkflowMenu({ workflow: { id, name }, graph }: Props) {
  const navigate = useNavigate();
  const create = useCreate();
  const { params } = useProject();
  const leave = () => navigate({ to: "/projects/$projectId/workflows", params, ignoreBlocker: true });
  return (
    <ItemMenu
      noun="workflow"
      name={name}
      large={Boolean(graph)}
      rename={(name) => http.PATCH("/workflows/{id}", { ...byId(id), body: { name } })}
      remove={() => http.DELETE("/workflows/{id}", byId(id)).then(graph && leave)}
      consequence="Its results, models and cohorts stay."
    >
      {graph && (
        <Menu.Item
          leftSection={<Copy />}
          onClick={() => askName("Save a copy", "Save", `${name} (copy)`, (name) => create(name, graph))}
        >
          Save a copy
        </Menu.Item>
      )}
    </ItemMenu>
  );
}
