import { type __BaseInputProps, Group, MultiSelect, Select, Text } from "@mantine/core";
import { Check } from "lucide-react";
import { useState } from "react";
import type { Schema } from "../schema";
import { type Option, offerFor } from "./options";

interface Props extends Pick<__BaseInputProps, "label" | "description" | "error" | "size"> {
  /** An `x-picker`. It must not change while the control lives. */
  kind: string;
  /** For its hints, such as `x-column-type`. */
  schema?: Schema;
  /** The most that can be chosen. With 1 this is a plain select. */
  most?: number;
  value: string[];
  onChange: (value: string[]) => void;
  clearable?: boolean;
  placeholder?: string;
  "aria-label"?: string;
}

/** Chooses cohorts, models, results, files, columns, genes or levels. */
export function Picker({ kind, schema = {}, most = 1, value, onChange, clearable, ...input }: Props) {
  const [search, setSearch] = useState("");
  const useOffer = offerFor(kind);
  const { options, open, nothing, placeholder = input.placeholder } = useOffer(kind, schema, search);

  const byValue = new Map<string, Option>(options.toReversed().map((option) => [option.value, option]));
  const typed = search.trim();
  const others = [...value, ...(open && typed ? [typed] : [])];
  const data = [...new Set([...options.map((option) => option.value), ...others])].map(
    (name) => byValue.get(name) ?? { value: name, label: open ? name : "Not available" },
  );

  const shared = {
    ...input,
    data,
    limit: 200,
    searchable: true,
    selectFirstOptionOnChange: true,
    maxDropdownHeight: 300,
    nothingFoundMessage: nothing,
    onSearchChange: setSearch,
    renderOption: ({ option, checked }: { option: Option; checked?: boolean }) => (
      <Group gap="xs" wrap="nowrap" justify="space-between" flex={1} miw={0}>
        <div style={{ minWidth: 0 }}>
          {option.label}
          <Text size="xs" c="dimmed" truncate>
            {byValue.has(option.value) ? byValue.get(option.value)?.detail : open && "As typed"}
          </Text>
        </div>
        {checked && <Check />}
      </Group>
    ),
  };

  if (most === 1) {
    return (
      <Select
        {...shared}
        placeholder={placeholder}
        clearable={clearable}
        allowDeselect={Boolean(clearable)}
        value={value[0] ?? null}
        onChange={(chosen) => onChange(chosen === null ? [] : [chosen])}
        onFocus={({ target }) => target.select()}
      />
    );
  }
  return (
    <MultiSelect
      {...shared}
      placeholder={value.length > 0 ? undefined : placeholder}
      maxValues={most}
      value={value}
      onChange={onChange}
      // A list from a spreadsheet or a paper goes in whole.
      onPaste={(event) => {
        const names = event.clipboardData
          .getData("text")
          .split(kind === "gene" ? /[\s,;]+/ : /[\t\r\n]+/)
          .filter(Boolean);
        if (!open || names.length < 2) return;
        event.preventDefault();
        onChange([...new Set([...value, ...names])]);
      }}
    />
  );
}
