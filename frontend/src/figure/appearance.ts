export interface PlotlyFigure {
  data: Record<string, unknown>[];
  layout: Record<string, unknown>;
}

/** What the service tells the page through `layout.meta`. */
export interface FigureMeta {
  /** In pixels: what the layout was measured for. */
  width: number;
  /** The user chose the width, so it is never stretched. */
  fixed: boolean;
  /** The colours that a dark page replaces. */
  dark: Record<string, string>;
  remarks: { key: string; label: string; shown: boolean }[];
  /** Which of the style's switches do anything for this figure. */
  has: string[];
}

const USUAL: FigureMeta = { width: 672, fixed: false, dark: {}, remarks: [], has: [] };

export const metaOf = (figure?: PlotlyFigure): FigureMeta => ({
  ...USUAL,
  ...(figure?.layout.meta as object),
});

export const LEAST_SCALE = 0.78;
const MOST_STRETCH = 1.35;

/** A figure is stretched into spare room, and shrunk whole where room is short, so that no labels collide. */
export function fit({ width, fixed }: FigureMeta, room: number) {
  if (room < width) return { width, scale: Math.max(LEAST_SCALE, room / width) };
  return { width: fixed ? width : Math.floor(Math.min(room, MOST_STRETCH * width)), scale: 1 };
}

/** A copy in the page's colours. Plotly writes into what it is given, so it never gets the cached original. */
export function recoloured(figure: PlotlyFigure, dark: boolean): PlotlyFigure {
  const colours = new Map(dark ? Object.entries(metaOf(figure).dark) : []);
  // A band has its curve's colour, made translucent.
  const translucent = (hex: string) =>
    `rgba(${[1, 3, 5].map((k) => Number.parseInt(hex.slice(k, k + 2), 16))},`;
  for (const [from, to] of [...colours]) colours.set(translucent(from), translucent(to));
  const swap = (colour: string) =>
    colour.replace(/^#\w+$|^rgba\(\d+,\d+,\d+,/, (known) => colours.get(known) ?? known);
  const copy = (value: unknown, isColour: boolean): unknown => {
    if (Array.isArray(value)) return value.map((item) => copy(item, isColour));
    if (typeof value === "string" && isColour) return swap(value);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, copy(item, key.includes("color"))]),
    );
  };
  return copy(figure, false) as PlotlyFigure;
}
