import { Button, Stack } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface Props {
  label: string;
  /** Opens it, as an error inside must. */
  forced?: boolean;
  children: ReactNode;
}

/** Content that is drawn only once it is asked for. */
export function Fold({ label, forced = false, children }: Props) {
  const [open, setOpen] = useState(false);
  if (forced && !open) setOpen(true);
  return (
    <Stack gap="sm">
      <Button
        variant="subtle"
        size="compact-sm"
        ml={-8}
        fw={500}
        style={{ alignSelf: "start" }}
        aria-expanded={open}
        leftSection={open ? <ChevronDown /> : <ChevronRight />}
        onClick={() => setOpen(!open)}
      >
        {label}
      </Button>
      {open && children}
    </Stack>
  );
}
