import { Alert, List, Stack } from "@mantine/core";
import { Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Fold } from "./Fold";
import { counted } from "./format";

interface Note {
  level: "info" | "warning";
  text: string;
}

const MOST_OPEN = 3;

/** Warnings are always in view; of many other notes, the first few. */
export function Notes({ notes }: { notes: Note[] }) {
  const others = notes.filter((note) => note.level === "info");
  const open = others.length > MOST_OPEN ? MOST_OPEN - 1 : MOST_OPEN;
  const plain = { color: "gray", icon: <Info /> };
  if (notes.length === 0) return null;
  return (
    <Stack gap="xs">
      <NoteList
        notes={notes.filter((note) => note.level === "warning")}
        color="yellow"
        icon={<TriangleAlert />}
      />
      <NoteList {...plain} notes={others.slice(0, open)} />
      {others.length > open && (
        <Fold label={counted(others.length - open, "more note")}>
          <NoteList {...plain} notes={others.slice(open)} />
        </Fold>
      )}
    </Stack>
  );
}

function NoteList({ notes, ...look }: { notes: Note[]; color: string; icon: ReactNode }) {
  if (notes.length === 0) return null;
  return (
    <Alert {...look} role="note" py="sm">
      <List size="sm" spacing={6} listStyleType="none" p={0} style={{ overflowWrap: "anywhere" }}>
        {notes.map(({ text }, k) => (
          <List.Item key={k}>{text}</List.Item>
        ))}
      </List>
    </Alert>
  );
}
