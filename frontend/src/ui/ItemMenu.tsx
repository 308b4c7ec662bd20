import { ActionIcon, Menu } from "@mantine/core";
import { Ellipsis, Pencil, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { askName, confirm } from "./dialogs";

export function MoreMenu({ name, large, children }: { name: string; large?: boolean; children: ReactNode }) {
  return (
    <Menu>
      <Menu.Target>
        <ActionIcon
          aria-label={`Actions for ${name}`}
          {...(large && { variant: "default", size: "input-sm" })}
        >
          <Ellipsis />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>{children}</Menu.Dropdown>
    </Menu>
  );
}

interface Props {
  noun: string;
  name: string;
  rename: (name: string) => Promise<unknown>;
  remove: () => Promise<unknown>;
  /** What goes with it, or stays. */
  consequence: string;
  large?: boolean;
  /** Further items, which come first. */
  children?: ReactNode;
}

/** Rename and delete, for anything that has a name. */
export function ItemMenu({ noun, name, rename, remove, consequence, large, children }: Props) {
  const deletion = { title: `Delete this ${noun}?`, action: "Delete", submit: remove };
  return (
    <MoreMenu name={name} large={large}>
      {children}
      <Menu.Item
        leftSection={<Pencil />}
        onClick={() => askName(`Rename the ${noun}`, "Rename", name, rename)}
      >
        Rename
      </Menu.Item>
      <Menu.Item
        leftSection={<Trash2 />}
        onClick={() => confirm(deletion, `“${name}” will be deleted for good. ${consequence}`)}
      >
        Delete
      </Menu.Item>
    </MoreMenu>
  );
}
