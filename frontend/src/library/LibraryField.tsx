import { Stack } from "@mantine/core";
import { useEffect } from "react";
import type { FieldProps } from "@/form/context";
import { Labelled } from "@/form/fields/Labelled";
import { PickerField } from "@/form/pickers/PickerField";
import type { FieldOf } from "@/form/schema";
import { Fold } from "@/ui/Fold";
import { type LibraryKind, useLibrary } from "./files";
import { WhereToGet } from "./WhereToGet";

/** Chooses an ontology, annotations or gene sets, or says where to get them. */
export function LibraryField({ kind, ...props }: FieldProps<FieldOf<"picker">> & { kind: LibraryKind }) {
  const { field, value, onChange } = props;
  const files = useLibrary(kind);
  const only = files?.length === 1 ? files[0]?.id : undefined;
  // After every render: two fields that fill themselves in at once overwrite each other, so one tries again.
  useEffect(() => {
    if (only && !value) onChange(only);
  });

  if (files?.length === 0 && !value) {
    return (
      <Labelled {...props}>
        <WhereToGet kind={kind} />
      </Labelled>
    );
  }
  return (
    <Stack gap={4}>
      {/* Wherever such a field is shown, the file is needed. */}
      <PickerField {...props} field={{ ...field, required: true }} picked={field} />
      <Fold label="Add another file">
        <WhereToGet kind={kind} />
      </Fold>
    </Stack>
  );
}
