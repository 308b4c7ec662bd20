import { BookOpen } from "lucide-react";
import { ButtonLink } from "@/ui/links";
import type { Analysis } from "./queries";

/** Opens in a tab of its own, so that a form that is half filled in stays. */
export function MethodLink({ analysis, size }: { analysis?: Analysis; size?: string }) {
  if (!analysis?.method) return null;
  return (
    <ButtonLink
      variant="default"
      size={size}
      leftSection={<BookOpen />}
      target="_blank"
      to="/help/$"
      params={{ _splat: `methods/${analysis.method}` }}
    >
      About the method
    </ButtonLink>
  );
}
