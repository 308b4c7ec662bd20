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

/** In pixels, from a sample of rows: a table that draws only the rows in view cannot size itself. */
export function columnWidth(rows: Row[], heading: Heading): number {
  const step = Math.ceil(rows.length / 200);
  const longest = Math.max(...rows.filter((_, i) => i % step === 0).map((r) => cellText(r, heading).length));
  const words = heading.label.split(" ").map((word) => word.length);
  const label = Math.max(heading.label.length / 2, ...words) + 3;
  return Math.min(360, 30 + 8 * Math.max(longest, label, 5));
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
