import { Text } from "@mantine/core";
import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import type { PlotlyFigure } from "@/figure/appearance";
import { Plot } from "@/figure/Plot";
import { formatValue, humanise, number } from "@/ui/format";
import { type Highlight, Highlights } from "@/ui/Highlights";
import { Notes } from "@/ui/Notes";
import { Panel } from "@/ui/Page";
import { curveName, type ModelCard } from "./queries";

export interface Estimate {
  /** The first `asked` are the user's, and the rest those of the curve. */
  times: number[];
  asked: number;
  sample: Schemas["SampleScore"];
}

const [INK, CURVE] = ["#222222", "#0072b2"];

function curveFigure({ times, asked, sample: { survival } }: Estimate, card: ModelCard): PlotlyFigure {
  const unit = card.time_unit;
  const axis = {
    showgrid: false,
    zeroline: false,
    showline: true,
    linecolor: INK,
    ticks: "outside",
    tickcolor: INK,
  };
  const trace = { type: "scatter", hovertemplate: "%{y:.1%} at %{x:,.4~r}<extra></extra>" };
  return {
    data: [
      {
        ...trace,
        x: times.slice(asked),
        y: survival.slice(asked),
        mode: "lines",
        line: { shape: "hv", color: CURVE, width: 2.2 },
      },
      {
        ...trace,
        x: times.slice(0, asked),
        y: survival.slice(0, asked),
        mode: "markers",
        marker: { color: CURVE, size: 9 },
      },
    ],
    layout: {
      height: 380,
      margin: { l: 70, r: 20, t: 20, b: 55 },
      font: { family: "Arial, Helvetica, sans-serif", size: 13, color: INK },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      showlegend: false,
      xaxis: { ...axis, title: { text: unit ? `Time (${unit})` : "Time" }, range: [0, times.at(-1)] },
      yaxis: {
        ...axis,
        title: { text: `${curveName(card)} (predicted)` },
        range: [0, 1.02],
        tickformat: ".0%",
      },
      meta: { width: 560, dark: { [INK]: "#e4e6ea", [CURVE]: "#3d9be0" } },
    },
  };
}

/** A prediction for one patient never reads as a certainty. */
function chance(value: number | null | undefined) {
  if (typeof value !== "number") return "Unknown";
  if (value > 0.999) return "> 99.9%";
  return value < 0.001 ? "< 0.1%" : formatValue(value, "percent");
}

export function Prediction({ card, times, asked, sample }: Estimate & { card: ModelCard }) {
  const { score, risk_group, call, survival, flags } = sample;
  const unit = card.time_unit;
  const figure = useMemo(() => curveFigure({ times, asked, sample }, card), [times, asked, sample, card]);
  const highlights: Highlight[] = times.slice(0, asked).map((time, k) => ({
    label: `${curveName(card)} at ${time.toLocaleString("en")} ${unit ?? ""}`,
    value: chance(survival[k]),
  }));
  if (call) highlights.push({ label: "Predicted class", value: call });
  if (risk_group) highlights.push({ label: "Risk group", value: humanise(risk_group) });
  if (score !== null) {
    const isRisk = card.outcome.kind === "survival";
    highlights.push({
      label: "Score",
      value: number(score),
      detail: isRisk ? "Higher is a higher risk" : "",
    });
  }
  return (
    <Panel title="Prediction">
      <Notes notes={flags.map(({ text }) => ({ level: "warning", text }))} />
      {score !== null && <Highlights items={highlights} />}
      {survival.slice(asked).some((value) => value !== null) && (
        <Plot figure={figure} label="Predicted survival curve" />
      )}
      <Text size="xs" c="dimmed">
        {card.outcome.competing_events &&
          card.predicts_survival &&
          "Patients who have a competing event first count as free of this one. "}
        For research. It holds for patients like those that the model was trained on, and leaves out the
        uncertainty of the model itself.
      </Text>
    </Panel>
  );
}
