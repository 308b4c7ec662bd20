import { Button, Modal } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { type ComponentProps, useEffect, useState } from "react";
import { Loaded } from "@/ui/states";
import { SchemaForm } from "./SchemaForm";
import type { FieldOf, Values } from "./schema";

type Props = Omit<ComponentProps<typeof SchemaForm>, "field" | "values" | "onChange"> & {
  /** From `readSchema`, or the query of `useSchema`. */
  field: FieldOf<"object"> | UseQueryResult<FieldOf<"object">>;
  title: string;
  initial: Values;
  onClose: () => void;
};

/** A schema's form in a dialog, which is open while it is drawn and closes once the form is accepted. */
export function FormDialog({ title, field, initial, onClose, submit, ...form }: Props) {
  const [values, setValues] = useState(initial);
  useFocusReturnOnUnmount();
  const formOf = (known: FieldOf<"object">) => (
    <SchemaForm
      {...form}
      field={known}
      values={values}
      onChange={setValues}
      submit={(given) => submit(given).then(onClose)}
    >
      <Button variant="default" onClick={onClose}>
        Cancel
      </Button>
    </SchemaForm>
  );
  return (
    <Modal opened size="xl" padding="lg" title={title} onClose={onClose} closeOnClickOutside={false}>
      {"kind" in field ? (
        formOf(field)
      ) : (
        <Loaded query={field} height={320}>
          {formOf}
        </Loaded>
      )}
    </Modal>
  );
}

/** Mantine returns the focus only from a dialog that closes while it is still drawn. */
function useFocusReturnOnUnmount() {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus(), [opener]);
}
