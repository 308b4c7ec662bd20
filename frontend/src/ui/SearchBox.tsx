import { TextInput } from "@mantine/core";
import { Search } from "lucide-react";

interface Props {
  /** What is searched, for screen readers. */
  of: string;
  value: string;
  onChange: (query: string) => void;
  size?: string;
}

export function SearchBox({ of, onChange, ...input }: Props) {
  return (
    <TextInput
      {...input}
      type="search"
      aria-label={`Search ${of}`}
      placeholder="Search"
      leftSection={<Search />}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
