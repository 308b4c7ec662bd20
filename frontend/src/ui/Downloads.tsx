import { Button, type ButtonProps, Menu } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { ChevronDown, Download as DownloadIcon } from "lucide-react";
import { type Download, save } from "@/api/transfers";

const useDownload = () => useMutation({ mutationFn: save, meta: { readOnly: true } });

type Look = ButtonProps & { "aria-label"?: string };

export function DownloadButton({ file, ...look }: Look & { file: Download }) {
  const { mutate, isPending } = useDownload();
  return (
    <Button
      variant="default"
      leftSection={<DownloadIcon />}
      loading={isPending}
      onClick={() => mutate(file)}
      {...look}
    />
  );
}

export function DownloadMenu({ files, ...look }: Look & { files: [label: string, file: Download][] }) {
  const { mutate, isPending } = useDownload();
  return (
    <Menu>
      <Menu.Target>
        <Button
          variant="default"
          leftSection={<DownloadIcon />}
          rightSection={<ChevronDown />}
          loading={isPending}
          {...look}
        />
      </Menu.Target>
      <Menu.Dropdown>
        {files.map(([label, file]) => (
          <Menu.Item key={label} onClick={() => mutate(file)}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
