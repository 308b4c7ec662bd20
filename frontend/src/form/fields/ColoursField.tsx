import { ActionIcon, Group } from "@mantine/core";
import { Minus, Plus } from "lucide-react";
import type { FieldProps } from "../context";
import { asList } from "../values";
import { Labelled } from "./Labelled";

// Okabe and Ito's, which colour-blind readers tell apart.
const SUGGESTED = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

export function ColoursField(props: FieldProps) {
  const { value, onChange } = props;
  const colours = asList(value).map(String);
  return (
    <Labelled {...props}>
      <Group gap="xs">
        {colours.map((colour, k) => (
          <input
            key={k}
            type="color"
            aria-label={`Colour ${k + 1}`}
            value={colour}
            onChange={({ target }) => onChange(colours.with(k, target.value))}
          />
        ))}
        <ActionIcon
          variant="default"
          aria-label="Add a colour"
          onClick={() => onChange([...colours, SUGGESTED[colours.length % SUGGESTED.length]])}
        >
          <Plus />
        </ActionIcon>
        {colours.length > 0 && (
          <ActionIcon
            variant="default"
            aria-label="Remove the last colour"
            onClick={() => onChange(colours.slice(0, -1))}
          >
            <Minus />
          </ActionIcon>
        )}
      </Group>
    </Labelled>
  );
}
