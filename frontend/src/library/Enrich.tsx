import { Button, Group } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Tags } from "lucide-react";
import { AnalysisLink } from "@/analyses/AnalysisLink";
import { useProject } from "@/projects/project";
import type { Outline } from "@/results/queries";
import type { Task } from "@/tasks/queries";
import { useStart } from "@/tasks/starting";
import { useLibrary } from "./files";

const MOST_COLLECTIONS = 3;
const LOOK = { size: "xs", variant: "light", leftSection: <Tags /> };

type Choice = { label: string; files: object };

/** One click from a result's gene lists to their enrichment. */
export function Enrich({ task, outline }: { task: Task; outline: Outline }) {
  const { canEdit } = useProject();
  return canEdit && Object.keys(outline.gene_lists).length > 0 && <Buttons task={task} />;
}

function Buttons({ task }: { task: Task }) {
  const start = useStart();
  const ontologies = useLibrary("gene_ontology");
  const annotations = useLibrary("annotations");
  const collections = useLibrary("gene_sets");
  const submit = useMutation({
    mutationFn: ({ label, files }: Choice) =>
      start("enrichment", { task: task.id, ...files }, `${label}: ${task.name}`),
  });
  if (!ontologies || !annotations || !collections) return null;

  const choices: Choice[] = collections.slice(0, MOST_COLLECTIONS).map((file) => ({
    label: `Enrichment in ${file.name}`,
    files: { source: "gene_sets", gene_sets: file.id },
  }));
  // Several annotation files may be of several species, and that choice is the user's.
  if (ontologies[0] && annotations[0] && annotations.length === 1) {
    const files = { ontology: ontologies[0].id, annotations: annotations[0].id };
    choices.unshift({ label: "Enrichment in GO terms", files });
  }

  return (
    <Group gap="xs" role="group" aria-label="What the genes have in common">
      {choices.map((choice, k) => (
        <Button {...LOOK} key={k} disabled={submit.isPending} onClick={() => submit.mutate(choice)}>
          {choice.label}
        </Button>
      ))}
      <AnalysisLink
        {...(choices.length > 0 ? { size: "xs", variant: "subtle" } : LOOK)}
        analysis="enrichment"
        search={{ task: task.id }}
      >
        {choices.length > 0 ? "Other gene sets or settings" : "Enrichment of these genes"}
      </AnalysisLink>
    </Group>
  );
}
