import { Button, Group, Modal } from "@mantine/core";
import { useBlocker } from "@tanstack/react-router";

import type { Drafting } from "./useDraft";

export function LeavingGuard({ unsaved, saving }: Drafting) {
  const { status, proceed, reset } = useBlocker({
    shouldBlockFn: () => true,
    disabled: !unsaved,
    withResolver: true,
  });
  return (
    <Modal
      title="Save your changes?"
      className="nokey"
      opened={status === "blocked"}
      onClose={() => reset?.()}
    >
      <Group justify="end" gap="xs">
        <Button variant="default" onClick={proceed}>
          Leave without saving
        </Button>
        <Button
          data-autofocus
          loading={saving.isPending}
          onClick={() => saving.mutateAsync("save").then(proceed, reset)}
        >
          Save and leave
        </Button>
      </Group>
    </Modal>
  );
}
