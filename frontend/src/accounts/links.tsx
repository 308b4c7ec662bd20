/** Invitations and password resets travel as links that are shown once. */

import { Stack, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useLocation } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { dateTime } from "@/ui/format";
import { Snippet } from "@/ui/Snippet";

/** The code follows the "#", which a browser sends to no server and so to no log. */
export const useLinkCode = () => new URLSearchParams(useLocation().hash).get("code") ?? undefined;

export function showOnce(title: string, advice: string, secret: string) {
  modals.open({
    title,
    size: "lg",
    closeOnClickOutside: false,
    children: (
      <Stack>
        <Text size="sm">{advice}</Text>
        <Snippet text={secret} />
      </Stack>
    ),
  });
}

export function showLink(title: string, { email, path, expires_at }: Schemas["OneTimeLink"]) {
  const advice = `Outlive sends no mail: pass this link on to ${email} yourself. It works once, until ${dateTime(expires_at)}, and is not shown again.`;
  showOnce(title, advice, window.location.origin + path);
}
