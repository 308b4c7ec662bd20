import { Button, Modal } from "@mantine/core";
import { type ComponentProps, useEffect, useState } from "react";
import { SchemaForm } from "./SchemaForm";
import type { Values } from "./schema";

type Props = Omit<ComponentProps<typeof SchemaForm>, "values" | "onChange"> & {
  title: string;
  initial: Values;
  onClose: () => void;
};

/** A schema's form in a dialog, which is open while it is drawn and closes once the form is accepted. */
export function FormDialog({ title, initial, onClose, submit, ...form }: Props) {
  const [values, setValues] = useState(initial);
  useFocusReturnOnUnmount();
  return (
    <Modal opened size="xl" padding="lg" title={title} onClose={onClose} closeOnClickOutside={false}>
      <SchemaForm
        {...form}
        values={values}
        onChange={setValues}
        submit={(given) => submit(given).then(onClose)}
      >
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
      </SchemaForm>
    </Modal>
  );
}

/** Mantine returns the focus only from a dialog that closes while it is still drawn. */
function useFocusReturnOnUnmount() {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus(), [opener]);
}
