import { Group } from "@mantine/core";
import { Files } from "lucide-react";
import { api, byId, http } from "@/api/client";
import { fileContent } from "@/api/transfers";
import { useProject } from "@/projects/project";
import { DownloadButton } from "@/ui/Downloads";
import { bytes } from "@/ui/format";
import { ItemMenu } from "@/ui/ItemMenu";
import { Page } from "@/ui/Page";
import { PagedList, usePaging } from "@/ui/PagedList";
import { Empty } from "@/ui/states";
import { When } from "@/ui/When";
import { Uploader } from "./Uploader";

export function FilesPage() {
  const { id, canEdit } = useProject();
  const paging = usePaging();
  const files = api.useQuery("get", "/projects/{id}/files", paging.of(id), paging.options);
  return (
    <Page
      title="Files"
      description="Uploads as they arrived, and the reports that were made here. All are stored encrypted."
    >
      {canEdit && <Uploader compact />}
      <PagedList
        query={files}
        paging={paging}
        columns={{
          Name: (file) => file.name,
          Size: (file) => bytes(file.size),
          Added: (file) => <When at={file.created_at} />,
        }}
        actions={(file) => (
          <Group gap="xs" wrap="nowrap">
            <DownloadButton
              size="xs"
              variant="subtle"
              aria-label={`Download ${file.name}`}
              file={fileContent(file.id)}
            >
              Download
            </DownloadButton>
            {canEdit && (
              <ItemMenu
                noun="file"
                name={file.name}
                rename={(name) => http.PATCH("/files/{id}", { ...byId(file.id), body: { name } })}
                remove={() => http.DELETE("/files/{id}", byId(file.id))}
                consequence="Cohorts that were imported from it stay."
              />
            )}
          </Group>
        )}
        empty={
          <Empty
            icon={<Files />}
            title="No files yet"
            description="Whatever is uploaded to this project is listed here."
          />
        }
      />
    </Page>
  );
}
