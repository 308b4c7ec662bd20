import { Button, Stack } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { createContext, type ReactNode, useContext, useState } from "react";

interface Props {
  label: string;
  /** Opens it, as an error inside must. */
  forced?: boolean;
  children: ReactNode;
}

/** True within a disabled fieldset, where no fold's button could be pressed. */
export const Unfolded = createContext(false);

/** Content that is drawn only once it is asked for. */
export function Fold({ label, forced = false, children }: Props) {
  const [open, setOpen] = useState(false);
  if (useContext(Unfolded)) return children;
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
