import { CloseButton, Group, Progress, Stack, Text, ThemeIcon } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { notifications } from "@mantine/notifications";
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
  arrived?: boolean;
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

  async function send(file: File) {
    const controller = new AbortController();
    setTransfers((all) => [...all, { file, controller, share: 0 }]);
    const update = (change: Partial<Transfer>) =>
      setTransfers((all) => all.map((known) => (known.file === file ? { ...known, ...change } : known)));
    try {
      const { id } = await uploadFile(project.id, file, (share) => update({ share }), controller.signal);
      update({ share: 1, arrived: true });
      return [id];
    } catch (error) {
      forget(file);
      // The files that did arrive may lead to another page, and the user must still learn of this one.
      const failure = { title: `${file.name} was not uploaded`, message: (error as Error).message };
      if (!controller.signal.aborted) notifications.show({ ...failure, color: "red", autoClose: false });
      return [];
    }
  }

  async function sendAll(files: File[]) {
    const arrived = (await Promise.all(files.map(send))).flat();
    files.forEach(forget);
    refresh();
    if (arrived.length > 0) onUploaded?.(arrived);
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
      {transfers.map(({ file, controller, share, arrived }, k) => (
        <Group key={k} wrap="nowrap" gap="sm">
          <Text size="sm" truncate flex={1}>
            {file.name} · {bytes(file.size)}
          </Text>
          <Progress flex={2} value={100 * share} aria-label={`Uploading ${file.name}`} />
          <CloseButton
            aria-label={`Cancel ${file.name}`}
            disabled={arrived}
            onClick={() => controller.abort()}
          />
        </Group>
      ))}
    </Stack>
  );
}
