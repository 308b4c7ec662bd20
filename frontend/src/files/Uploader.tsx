import { CloseButton, Group, Progress, Stack, Text, ThemeIcon } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { Upload } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/queryClient";
import { uploadFile } from "@/api/transfers";
import { useProject } from "@/projects/project";
import { bytes } from "@/ui/format";

interface Transfer {
  file: File;
  controller: AbortController;
  share: number;
  error?: string;
}

interface Props {
  compact?: boolean;
  hint?: string;
  /** Called once for the files that were dropped together, with those that arrived. */
  onUploaded?: (ids: string[]) => void;
}

export function Uploader({ compact, hint, onUploaded }: Props) {
  const project = useProject();
  const [transfers, setTransfers] = useState<Transfer[]>([]);
  const forget = (file: File) => setTransfers((all) => all.filter((known) => known.file !== file));
  const update = (file: File, change: Partial<Transfer>) =>
    setTransfers((all) => all.map((known) => (known.file === file ? { ...known, ...change } : known)));

  async function send(file: File) {
    const controller = new AbortController();
    setTransfers((all) => [...all, { file, controller, share: 0 }]);
    try {
      const { id } = await uploadFile(
        project.id,
        file,
        (share) => update(file, { share }),
        controller.signal,
      );
      update(file, { share: 1 });
      return [{ file, id }];
    } catch (error) {
      update(file, { error: (error as Error).message });
      return [];
    }
  }

  async function sendAll(files: File[]) {
    const arrived = (await Promise.all(files.map(send))).flat();
    for (const { file } of arrived) forget(file);
    refresh();
    if (arrived.length > 0) onUploaded?.(arrived.map(({ id }) => id));
  }

  return (
    <Stack gap="sm">
      <Dropzone
        onDrop={sendAll}
        py={compact ? "sm" : 48}
        bg="var(--surface)"
        inputProps={{ "aria-label": "Files to upload" }}
      >
        <Stack align="center" gap="xs" style={{ flexDirection: compact ? "row" : "column" }} justify="center">
          <ThemeIcon variant="light" size={compact ? "md" : 48} radius="xl">
            <Upload />
          </ThemeIcon>
          <Text fw={500} size={compact ? "sm" : "md"}>
            Drop files here, or click to choose them
          </Text>
          {hint && !compact && (
            <Text size="sm" c="dimmed" ta="center" maw={560}>
              {hint}
            </Text>
          )}
        </Stack>
      </Dropzone>
      {transfers.map(({ file, controller, share, error }, k) => (
        <Group key={k} wrap="nowrap" gap="sm">
          <Text size="sm" truncate flex={1}>
            {file.name} · {bytes(file.size)}
          </Text>
          {error ? (
            <Text role="alert" size="sm" c="var(--mantine-color-error)" flex={2}>
              {error}
            </Text>
          ) : (
            <Progress flex={2} value={100 * share} aria-label={`Uploading ${file.name}`} />
          )}
          <CloseButton
            aria-label={`${error ? "Dismiss" : "Cancel"} ${file.name}`}
            onClick={() => {
              controller.abort();
              forget(file);
            }}
          />
        </Group>
      ))}
    </Stack>
  );
}
