import { Box } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type ComponentProps, useState } from "react";
import type { Values } from "@/form/schema";
import { FigureCard } from "@/results/FigureCard";
import { figureQuery, useView } from "@/results/queries";
import { Failure, Loading } from "@/ui/states";

interface Props extends Pick<ComponentProps<typeof FigureCard>, "onClickPoint"> {
  analysis: string;
  params: Values;
  figure: string;
}

/** One figure of a view. The last one stays, faded, until the next can be drawn. */
export function ViewCard({ analysis, params, figure: name, onClickPoint }: Props) {
  const view = useView(analysis, params);
  const drawn = useQuery({
    ...figureQuery({ id: view.data?.taskId ?? "", name }),
    enabled: Boolean(view.data),
  });
  const [shown, setShown] = useState<typeof view.data>();
  if (drawn.data && view.data !== shown) setShown(view.data);
  const figure = shown?.outline.figures[name];
  const error = view.error ?? drawn.error;
  if (error) return <Failure error={error} />;
  if (!figure) return <Loading height={320} />;
  const stale = view.isPlaceholderData || view.data !== shown;
  return (
    <Box opacity={stale ? 0.6 : 1} aria-busy={stale} style={{ transition: "opacity 100ms 200ms" }}>
      <FigureCard
        key={shown.taskId}
        part={{ id: shown.taskId, name }}
        figure={figure}
        onClickPoint={onClickPoint}
      />
    </Box>
  );
}
