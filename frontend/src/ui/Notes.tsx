import { Alert, List, Stack } from "@mantine/core";
import { Info, TriangleAlert } from "lucide-react";
import { Fold } from "./Fold";
import { counted } from "./format";

interface Note {
  level: "info" | "warning";
  text: string;
}

const MOST_OPEN = 2;

/** Warnings are always in view; more than a few other notes are folded. */
export function Notes({ notes, unfolded = false }: { notes: Note[]; unfolded?: boolean }) {
  const warnings = notes.filter((note) => note.level === "warning");
  const others = notes.filter((note) => note.level === "info");
  const information = <NoteList notes={others} color="gray" icon={<Info />} />;
  if (notes.length === 0) return null;
  return (
    <Stack gap="xs">
      <NoteList notes={warnings} color="yellow" icon={<TriangleAlert />} />
      {unfolded || others.length <= MOST_OPEN ? (
        information
      ) : (
        <Fold label={counted(others.length, "note")}>{information}</Fold>
      )}
    </Stack>
  );
}

function NoteList({ notes, ...look }: { notes: Note[]; color: string; icon: React.ReactNode }) {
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
