import { useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef } from "react";
import { FIXED } from "@/api/queryClient";
import { Failure } from "@/ui/states";
import { fit, metaOf, type PlotlyFigure, recoloured } from "./appearance";

const CONFIG = {
  // By default plotly.js offers to send the chart to its maker's cloud.
  showSendToCloud: false,
  // Its buttons would cover headings. Dragging zooms, and a tip says that a double click goes back.
  displayModeBar: false,
  doubleClick: "reset",
};

const loadPlotly = async () => (await import("plotly.js-cartesian-dist-min")).default;

/** Starts fetching the library. A page that will soon show a figure calls this early. */
export const usePlotly = () =>
  useQuery({
    queryKey: ["plotly"],
    queryFn: loadPlotly,
    structuralSharing: false,
    gcTime: Infinity,
    ...FIXED,
  });

interface Props {
  figure: PlotlyFigure;
  label: string;
  /** With this, the figure's remarks can be dragged. */
  onMoveRemark?: (key: string, x: number, y: number) => void;
  onClickPoint?: (x: number, y: number) => void;
}

export function Plot({ figure, label, onMoveRemark, onClickPoint }: Props) {
  const { data: plotly, error } = usePlotly();
  const dark = useComputedColorScheme() === "dark";
  const { ref: frame, width: room } = useElementSize();
  const canvas = useRef<HTMLDivElement>(null);
  const { width, scale } = fit(metaOf(figure), room);
  const height = Number(figure.layout.height ?? 460);
  const movable = Boolean(onMoveRemark);
  const measured = room > 0;

  const onRelayout = useEffectEvent((change: Record<string, unknown>) => {
    const annotations = (figure.layout.annotations ?? []) as { name: string }[];
    for (const [k, { name }] of annotations.entries()) {
      const [x, y] = [change[`annotations[${k}].x`], change[`annotations[${k}].y`]];
      if (typeof x === "number" && typeof y === "number") onMoveRemark?.(name, x, y);
    }
  });

  const onClick = useEffectEvent(({ points }: Record<string, unknown>) => {
    const [point] = points as { x: number; y: number }[];
    if (point) onClickPoint?.(point.x, point.y);
  });

  useEffect(() => {
    if (!plotly || !canvas.current || !measured) return;
    const { data, layout } = recoloured(figure, dark);
    const config = { ...CONFIG, edits: { annotationPosition: movable } };
    plotly.react(canvas.current, data, { ...layout, width, height }, config).then((plot) => {
      plot.removeAllListeners?.("plotly_relayout");
      plot.on?.("plotly_relayout", onRelayout);
      plot.removeAllListeners?.("plotly_click");
      plot.on?.("plotly_click", onClick);
    });
  }, [plotly, figure, dark, width, height, movable, measured]);

  useEffect(() => {
    const element = canvas.current;
    return () => void (element && plotly?.purge(element));
  }, [plotly]);

  return (
    <figure
      ref={frame}
      aria-label={label}
      style={{ margin: 0, overflow: "auto hidden" }}
      tabIndex={width * scale > room + 1 ? 0 : undefined}
    >
      <Failure error={error && "The chart library could not be loaded. Reload the page."} />
      <div style={{ width: width * scale, height: height * scale, marginInline: "auto", overflow: "clip" }}>
        <div ref={canvas} style={{ width, height, transform: `scale(${scale})`, transformOrigin: "0 0" }} />
      </div>
    </figure>
  );
}
