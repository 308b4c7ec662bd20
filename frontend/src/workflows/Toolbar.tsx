import { ActionIcon, Button, Group, Menu, Text, Tooltip } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { BookOpen, Plus, Redo2, Undo2 } from "lucide-react";
import { useProject } from "@/projects/project";
import { confirm } from "@/ui/dialogs";
import { ButtonLink } from "@/ui/links";
import type { Kind } from "./graph";
import { KindIcon } from "./marks";
import type { Drafting } from "./useDraft";
import classes from "./workflows.module.css";

interface Props {
  draft: Drafting;
  offered: Kind[];
  add: (kind: Kind) => void;
}

export function Toolbar({ draft, ...adding }: Props) {
  const { canEdit } = useProject();
  const discarding = { title: "Discard your changes?", action: "Discard", submit: draft.discard };
  return (
    <Group gap="xs" p="xs" className={classes.toolbar}>
      {canEdit && (
        <>
          <AddMenu {...adding} />
          <UndoAndRedo {...draft} />
        </>
      )}
      <Text size="sm" c="dimmed" role="status" ml="auto">
        {canEdit && (draft.unsaved ? "Unsaved changes" : "Saved")}
      </Text>
      {draft.unsaved && (
        <Button
          size="xs"
          variant="subtle"
          onClick={() => confirm(discarding, "The workflow goes back to how it was last saved.")}
        >
          Discard
        </Button>
      )}
      <ButtonLink
        size="xs"
        variant="subtle"
        leftSection={<BookOpen />}
        target="_blank"
        to="/help/$"
        params={{ _splat: "workflows" }}
      >
        About workflows
      </ButtonLink>
    </Group>
  );
}

function UndoAndRedo({ undo, redo }: Drafting) {
  // Within an input these keys stay the browser's, which undoes the typing.
  useHotkeys([
    ["mod+Z", () => undo?.()],
    ["mod+shift+Z", () => redo?.()],
    ["ctrl+Y", () => redo?.()],
  ]);
  const steps = [
    { label: "Undo", act: undo, icon: <Undo2 /> },
    { label: "Redo", act: redo, icon: <Redo2 /> },
  ];
  return (
    <Group gap={2}>
      {steps.map(({ label, act, icon }) => (
        <Tooltip key={label} label={label}>
          <ActionIcon aria-label={label} disabled={!act} bg={act ? undefined : "none"} onClick={act}>
            {icon}
          </ActionIcon>
        </Tooltip>
      ))}
    </Group>
  );
}

function AddMenu({ offered, add }: Omit<Props, "draft">) {
  return (
    <Menu position="bottom-start" width={340} returnFocus={false}>
      <Menu.Target>
        <Button size="xs" variant="light" leftSection={<Plus />}>
          Add a block
        </Button>
      </Menu.Target>
      <Menu.Dropdown className="nokey">
        {offered.map((kind) => (
          <Menu.Item
            key={kind.name}
            aria-label={kind.title}
            aria-description={kind.description}
            leftSection={<KindIcon kind={kind.name} />}
            onClick={() => add(kind)}
          >
            {kind.title}
            <Text size="xs" c="dimmed">
              {kind.description}
            </Text>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
