import { Box, Button, Drawer, Group, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { SlidersHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import { http, type Schemas } from "@/api/client";
import { AS_FILE } from "@/api/transfers";
import { LEAST_SCALE, metaOf } from "@/figure/appearance";
import { Plot } from "@/figure/Plot";
import { useProject } from "@/projects/project";
import { DownloadMenu } from "@/ui/Downloads";
import { Panel } from "@/ui/Page";
import { Failure, Loaded } from "@/ui/states";
import { FigureOptions } from "./FigureOptions";
import { figureQuery, type Part } from "./queries";
import { useFigureStyle } from "./useFigureStyle";

const FORMATS = ["png", "pdf", "svg", "eps"] as const;
const CARD_PADDING = 42;

interface Props {
  part: Part;
  figure: Schemas["FigureOutline"];
  /** Controls above the plot. */
  children?: ReactNode;
  onClickPoint?: (x: number, y: number) => void;
}

/** A result's figure, with its options and exports. In a wrapping row, two stand side by side where both fit. */
export function FigureCard({ part, figure: { title, caption }, children, onClickPoint }: Props) {
  const { canEdit } = useProject();
  const drawn = useQuery(figureQuery(part));
  const styling = useFigureStyle(part);
  const [editing, { open, close }] = useDisclosure();
  const meta = metaOf(drawn.data);

  const plot = (
    <Loaded query={drawn} height={400}>
      {(figure) => (
        <Plot
          figure={figure}
          label={title}
          onMoveRemark={canEdit ? styling.moveRemark : undefined}
          onClickPoint={onClickPoint}
        />
      )}
    </Loaded>
  );
  const exports = (
    <DownloadMenu
      size="xs"
      aria-label={`Export ${title}`}
      files={FORMATS.map((format) => [
        format.toUpperCase(),
        () =>
          http.GET("/tasks/{id}/figures/{name}", { params: { path: part, query: { format } }, ...AS_FILE }),
      ])}
    >
      Export
    </DownloadMenu>
  );
  const options = canEdit && (
    <Button
      size="xs"
      variant="default"
      leftSection={<SlidersHorizontal />}
      aria-label={`Options of ${title}`}
      onClick={open}
    >
      Options
    </Button>
  );

  return (
    <Box flex={`1 1 ${LEAST_SCALE * meta.width + CARD_PADDING}px`} miw={0} display="grid">
      <Panel
        title={title}
        actions={
          <>
            {options}
            {exports}
          </>
        }
      >
        {children}
        {plot}
        {!editing && <Failure title="The last change of options was not saved" error={styling.error} />}
        {caption && (
          <Text size="xs" c="dimmed" maw="110ch">
            {caption}
          </Text>
        )}
      </Panel>
      <Drawer opened={editing} onClose={close} title={title} size={1240} padding="lg">
        <FigureOptions meta={meta} styling={styling}>
          {plot}
          <Group justify="space-between">
            <Text size="xs" c="dimmed">
              Changes are saved with the figure. Exports and reports follow them.
            </Text>
            {exports}
          </Group>
        </FigureOptions>
      </Drawer>
    </Box>
  );
}
