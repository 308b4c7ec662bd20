import { type Format, formatValue } from "@/ui/format";

export type Row = Record<string, unknown>;

export interface Heading {
  name: string;
  label: string;
  format?: Format;
  missing?: string;
  /** An address in which "{}" stands for the cell's text. */
  link?: string | null;
  /** The words to show for codes. */
  labels?: Record<string, string> | null;
}

export function cellText(row: Row, { name, format = "number", missing, labels }: Heading): string {
  const value = row[name];
  const isCode = typeof value === "string" && labels && Object.hasOwn(labels, value);
  return formatValue(isCode ? labels[value] : value, format, missing);
}

export const isNumeric = ({ format = "number" }: Heading) => !["text", "list", "boolean"].includes(format);

export function cellLink(row: Row, { name, link }: Heading): string | undefined {
  const value = row[name];
  if (!link?.startsWith("https://") || value === null || value === undefined || value === "") return;
  return link.replace("{}", encodeURIComponent(String(value)));
}

const WIDEST = 260;

/** Capitals and digits, of which ids and gene symbols are made, are wider than other letters. */
const textWidth = (text: string) => 7.2 * text.length + 2.8 * (text.match(/[A-Z\d]/g)?.length ?? 0);

/** In pixels: a table that draws only the rows in view cannot size itself. */
export function columnWidth(rows: Row[], heading: Heading): number {
  // Numbers and lists are slow to format, so a sample of them has to do.
  const step = heading.format === "text" ? 1 : Math.ceil(rows.length / 200);
  const words = heading.label.split(" ").map((word) => word.length);
  let widest = 7 * Math.max(heading.label.length / 2 + 2, Math.max(...words) + 2, 5);
  for (let i = 0; i < rows.length && widest < WIDEST; i += step) {
    widest = Math.max(widest, textWidth(cellText(rows[i] as Row, heading)));
  }
  return Math.round(Math.min(WIDEST, widest)) + (isNumeric(heading) ? 24 : 36);
}

/** The rows in which every word of the query is found in some column of text. */
export function searchRows(rows: Row[], headings: Heading[], query: string): Row[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return rows;
  const searched = headings.filter((heading) => !isNumeric(heading) || heading.format === "integer");
  return rows.filter((row) => {
    const text = searched
      .map((h) => (h.format === "integer" ? row[h.name] : cellText(row, h)))
      .join("\n")
      .toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

const collator = new Intl.Collator("en", { numeric: true });

export const compareCells = (a: unknown, b: unknown) =>
  typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b));
