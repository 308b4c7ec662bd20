/** How values are shown. The rules for numbers are those of the service's sentences, so the two agree. */

export type Format = "text" | "integer" | "number" | "exact" | "p" | "percent" | "boolean" | "list";

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const significant = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, minimumSignificantDigits: 3 });
const moment = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const integer = (value: number) => whole.format(value);

const scientific = (value: number, decimals: number) =>
  value.toExponential(decimals).replace(/-(\d)$/, "-0$1");

/** Three significant digits, but whole units are never rounded away. */
export function number(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return scientific(value, 2);
  // A ratio per unit must not read 1.00 (1.00 to 1.00).
  const excess = Math.abs(value - 1);
  if (excess >= 1e-6 && excess < 0.01) return value.toFixed(1 - Math.floor(Math.log10(excess)));
  return size >= 100 || Number.isInteger(value) ? whole.format(value + 0) : significant.format(value);
}

/** Never reads as zero. */
function pValue(p: number): string {
  if (p < 1e-300) return "< 1e-300";
  return p < 1e-4 ? scientific(p, 1) : p.toPrecision(2);
}

export function formatValue(value: unknown, format: Format, missing = ""): string {
  if (value === null || value === undefined) return missing;
  if (Array.isArray(value)) return value.map((item) => formatValue(item, "number")).join(", ");
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value !== "number" || format === "text") return String(value);
  if (format === "exact") return String(Number(value.toPrecision(12)));
  if (format === "p") return pValue(value);
  if (format === "percent") return `${(100 * value).toFixed(1)}%`;
  return format === "integer" ? integer(value) : number(value);
}

export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${integer(count)} ${count === 1 ? noun : plural}`;

export const dateTime = (iso: string) => moment.format(new Date(iso));

export function bytes(size: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  const scaled = size / 1000 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 10 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function duration(seconds: number): string {
  if (seconds < 0.1) return "under 0.1 s";
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** The last resort for a name that has no label: "peto_peto" becomes "Peto peto". */
export const humanise = (name: string) =>
  name.charAt(0).toUpperCase() + name.slice(1).replaceAll(/[_.]/g, " ");
