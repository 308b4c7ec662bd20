import { bodyOf, byId, http, type Schemas } from "@/api/client";
import { FormDialog } from "@/form/FormDialog";
import type { Schema, Values } from "@/form/schema";
import { useSchema } from "@/form/useSchema";
import { useProject } from "@/projects/project";
import { readPasted } from "./pasted";
import type { Model } from "./queries";

// Nobody types fifty genes into fifty cards, so the list is pasted as text.
const HINTS: Record<string, Schema> = {
  genes: {
    type: "string",
    items: undefined,
    description:
      "One gene per line, with its weight: positive where more means a higher risk. If the paper gives them, add each gene's training mean and standard deviation.",
    "x-multiline": true,
    "x-placeholder": "MKI67  0.42\nESR1  -0.31",
  },
};

export function PublishedDialog({
  onClose,
  onMade,
}: {
  onClose: () => void;
  onMade: (model: Model) => Promise<void>;
}) {
  const { id } = useProject();
  const field = useSchema("PublishedSignature", HINTS);

  async function submit(values: Values) {
    const genes = readPasted(String(values.genes ?? ""), [1, 3]).map(([gene, weight, mean, sd]) => ({
      gene,
      weight,
      mean,
      sd,
    }));
    const body = { ...values, genes } as Schemas["PublishedSignature"];
    await onMade(await bodyOf(http.POST("/projects/{id}/published-models", { ...byId(id), body })));
  }

  return (
    <FormDialog
      title="Enter a published signature"
      action="Save the model"
      field={field}
      initial={{}}
      submit={submit}
      onClose={onClose}
    />
  );
}
