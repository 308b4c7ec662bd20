import { Button, FileButton, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Boxes, PenLine, Upload } from "lucide-react";
import { useRef, useState } from "react";
import { api, bodyOf, byId, http } from "@/api/client";
import { useProject } from "@/projects/project";
import { TextLink } from "@/ui/links";
import { Page } from "@/ui/Page";
import { PagedList, usePaging } from "@/ui/PagedList";
import { Empty, Failure } from "@/ui/states";
import { When } from "@/ui/When";
import { ModelMenu } from "./ModelMenu";
import { PublishedDialog } from "./PublishedDialog";
import { type Model, measure, predictorCount, shownEstimates } from "./queries";

export function ModelsPage() {
  const navigate = useNavigate();
  const { id, params, canEdit } = useProject();
  const paging = usePaging();
  const models = api.useQuery("get", "/projects/{id}/models", paging.of(id), paging.options);
  const [entering, setEntering] = useState(false);
  const forgetFile = useRef<() => void>(null);
  const open = (model: Model) =>
    navigate({ to: "/projects/$projectId/models/$modelId", params: { ...params, modelId: model.id } });
  const upload = useMutation({
    mutationFn: (file: File) =>
      bodyOf(
        http.POST("/projects/{id}/models", {
          ...byId(id),
          body: file.name,
          bodySerializer: () => file,
          headers: { "Content-Type": "application/octet-stream" },
        }),
      ),
    onSuccess: open,
    onSettled: () => forgetFile.current?.(),
    meta: { showsError: true },
  });

  const actions = (
    <>
      <FileButton
        resetRef={forgetFile}
        accept=".json"
        inputProps={{ "aria-label": "Model file" }}
        onChange={(file) => file && upload.mutate(file)}
      >
        {(props) => (
          <Button {...props} variant="default" leftSection={<Upload />} loading={upload.isPending}>
            Upload a model
          </Button>
        )}
      </FileButton>
      <Button variant="default" leftSection={<PenLine />} onClick={() => setEntering(true)}>
        Enter a published signature
      </Button>
    </>
  );

  return (
    <Page
      title="Models"
      description="Frozen as they were fitted, ready to be validated in other patients and to score new ones."
      actions={canEdit && actions}
    >
      <Failure title="The model was not uploaded" error={upload.error} />
      <PagedList
        query={models}
        paging={paging}
        columns={{
          Model: (model) => (
            <>
              <TextLink
                fw={500}
                to="/projects/$projectId/models/$modelId"
                params={{ ...params, modelId: model.id }}
              >
                {model.name}
              </TextLink>
              <Text size="xs" c="dimmed">
                {model.card.title}
              </Text>
            </>
          ),
          Predictors: ({ card }) => predictorCount(card),
          "In held-out patients": ({ card }) => {
            const [first] = shownEstimates(card);
            return first ? `${first.label} ${measure(first.value)}` : "Not validated";
          },
          Added: (model) => <When at={model.created_at} />,
        }}
        actions={canEdit ? (model) => <ModelMenu model={model} /> : undefined}
        empty={
          <Empty
            icon={<Boxes />}
            title="No models yet"
            description="Every gene signature and Cox regression saves its model here."
          />
        }
      />
      {entering && <PublishedDialog onClose={() => setEntering(false)} onMade={open} />}
    </Page>
  );
}
