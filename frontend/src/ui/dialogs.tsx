import { Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Failure } from "./states";

interface ActionFormProps {
  action: string;
  /** Gets the named inputs among the children. */
  submit: (fields: Record<string, string>) => Promise<unknown>;
  danger?: boolean;
  onDone?: () => void;
  onCancel?: () => void;
  children: ReactNode;
}

/** A small form of plain inputs, with its pending and error states. */
export function ActionForm({ action, submit, danger, onDone, onCancel, children }: ActionFormProps) {
  const mutation = useMutation({ mutationFn: submit, meta: { showsError: true } });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        const fields = Object.fromEntries(new FormData(form)) as Record<string, string>;
        const onSuccess = () => {
          form.reset();
          onDone?.();
        };
        mutation.mutate(fields, { onSuccess });
      }}
    >
      <Stack>
        {children}
        <Failure error={mutation.error} />
        <Group justify="end" gap="xs">
          {onCancel && (
            <Button variant="default" onClick={onCancel}>
              Cancel
            </Button>
          )}
          <Button type="submit" color={danger ? "red" : undefined} loading={mutation.isPending}>
            {action}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

type Dialog = Pick<ActionFormProps, "action" | "submit" | "danger"> & { title: string };

export function openForm({ title, ...form }: Dialog, children: ReactNode) {
  const close = () => modals.close(id);
  const id = modals.open({
    title,
    children: (
      <ActionForm {...form} onDone={close} onCancel={close}>
        {children}
      </ActionForm>
    ),
  });
}

export const confirm = (dialog: Dialog, consequence: string) =>
  openForm({ danger: true, ...dialog }, <Text size="sm">{consequence}</Text>);

export function askName(
  title: string,
  action: string,
  name: string,
  save: (name: string) => Promise<unknown>,
) {
  openForm(
    { title, action, submit: (fields) => save(fields.name?.trim() ?? "") },
    <TextInput name="name" label="Name" defaultValue={name} required data-autofocus />,
  );
}
