import { ActionIcon, Button, Group, Input, Menu, Stack, Text } from "@mantine/core";
import { ArrowUp, Plus, X } from "lucide-react";
import { useContext, useState } from "react";
import { ErrorsContext, type FieldProps } from "../context";
import { childPath } from "../errors";
import classes from "../form.module.css";
import type { Field, FieldOf } from "../schema";
import { blank, listOrCleared, memberOf } from "../values";
import { AnyField } from "./AnyField";
import { Labelled } from "./Labelled";
import { Properties } from "./ObjectField";

/** A list of objects, such as learners or steps, each on a card of its own. */
export function ListField(props: FieldProps<FieldOf<"list">>) {
  const { field, path, value, onChange } = props;
  const errors = useContext(ErrorsContext);
  const items: unknown[] = Array.isArray(value) ? value : [];
  const set = (next: unknown[]) => onChange(listOrCleared(field, next));
  // A control may hold state of its own, which has to follow its item when the items change places.
  const [keys, setKeys] = useState<number[]>([]);
  const keyOf = (k: number) => keys[k] ?? Math.max(-1, ...keys) + 1 + k - keys.length;
  const positions = [...items.keys()];
  function arrange(order: number[]) {
    setKeys(order.map(keyOf));
    set(order.map((k) => items[k]));
  }

  return (
    <Labelled {...props}>
      {items.map((item, k) => {
        const member = field.item.kind === "union" ? memberOf(field.item, item) : field.item;
        const label = field.item.kind === "union" ? member?.label : `${field.item.label || "Item"} ${k + 1}`;
        const own = {
          path: childPath(path, k),
          value: item,
          onChange: (v: unknown) => set(items.with(k, v)),
        };
        return (
          <Stack key={keyOf(k)} gap="xs" className={classes.item} role="group" aria-label={label}>
            <Group justify="space-between" wrap="nowrap" align="start">
              <div>
                <Text size="sm" fw={600}>
                  {label}
                </Text>
                {field.item.kind === "union" && (
                  <Input.Description>{member?.schema.description}</Input.Description>
                )}
              </div>
              <Group gap={0} wrap="nowrap">
                {k > 0 && (
                  <ActionIcon
                    aria-label={`Move ${label} up`}
                    onClick={() => arrange(positions.toSpliced(k - 1, 2, k, k - 1))}
                  >
                    <ArrowUp />
                  </ActionIcon>
                )}
                <ActionIcon aria-label={`Remove ${label}`} onClick={() => arrange(positions.toSpliced(k, 1))}>
                  <X />
                </ActionIcon>
              </Group>
            </Group>
            {member?.kind === "object" ? (
              <>
                <Properties {...own} field={member} />
                {errors[own.path] && <Input.Error>{errors[own.path]}</Input.Error>}
              </>
            ) : (
              <AnyField {...own} field={{ ...field.item, label: label ?? "" }} bare />
            )}
          </Stack>
        );
      })}
      <Group gap="sm">
        {items.length < (field.schema.maxItems ?? Infinity) && (
          <AddButton field={field} onAdd={(item) => set([...items, blank(item)])} />
        )}
        {items.length === 0 && <Input.Description>{field.schema["x-placeholder"]}</Input.Description>}
      </Group>
    </Labelled>
  );
}

function AddButton({ field, onAdd }: { field: FieldOf<"list">; onAdd: (item: Field) => void }) {
  const look = {
    variant: "default",
    size: "xs",
    leftSection: <Plus />,
    "aria-label": `Add to ${field.label}`,
  };
  if (field.item.kind !== "union") {
    return (
      <Button {...look} onClick={() => onAdd(field.item)}>
        Add
      </Button>
    );
  }
  return (
    <Menu position="bottom-start" width={420}>
      <Menu.Target>
        <Button {...look}>Add</Button>
      </Menu.Target>
      <Menu.Dropdown mah="min(440px, 48vh)" style={{ overflowY: "auto" }}>
        {Object.values(field.item.members).map((member) => (
          <Menu.Item key={member.label} onClick={() => onAdd(member)}>
            {member.label}
            <Text size="xs" c="dimmed" lineClamp={2}>
              {member.schema.description}
            </Text>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
