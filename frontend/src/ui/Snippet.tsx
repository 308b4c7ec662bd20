import { Box, Button, Code, CopyButton } from "@mantine/core";
import { Check, Copy } from "lucide-react";

export function CopyText({ text }: { text: string }) {
  return (
    <CopyButton value={text}>
      {({ copied, copy }) => (
        <Button size="xs" variant="default" leftSection={copied ? <Check /> : <Copy />} onClick={copy}>
          {copied ? "Copied" : "Copy"}
        </Button>
      )}
    </CopyButton>
  );
}

/** Text to be copied as it is: code, a token or a link. */
export function Snippet({ text }: { text: string }) {
  return (
    <Box pos="relative">
      <Code block p="md" pr={110} style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
        {text}
      </Code>
      <Box pos="absolute" top={10} right={10}>
        <CopyText text={text} />
      </Box>
    </Box>
  );
}
