/** Reads lines of a name and its numbers, as they come from a spreadsheet or a paper. */

const MISSING = /^(NA|NaN|null|)$/i;

function cellsOf(line: string): string[] {
  // A comma separates only where nothing else does: elsewhere it is a decimal mark.
  const separator =
    [/\t/, /;/].find((mark) => mark.test(line)) ?? (/^[^\s,]+\s+[^\s,]/.test(line) ? /\s+/ : /,/);
  return line.split(separator).map((cell) => cell.trim().replace(/^"(.*)"$/, "$1"));
}

/** NaN for what is no number, and for one such as 1,234 that reads in two ways. */
function numberOf(cell: string): number | null {
  if (MISSING.test(cell)) return null;
  const text = cell.replace(/^[−–]/, "-");
  const value = /^-?[1-9]\d{0,2},\d{3}$/.test(text) ? NaN : Number(text.replace(",", "."));
  return Number.isFinite(value) ? value : NaN;
}

/** `counts` are how many numbers a line may hold. A first line of headings is skipped. */
export function readPasted(text: string, counts: number[]): [name: string, ...numbers: (number | null)[]][] {
  const lines = text
    .split(/\r\n?|\n/)
    .flatMap((line, k) => (line.trim() ? [{ cells: cellsOf(line.replace(/^ +| +$/g, "")), at: k + 1 }] : []));
  const first = lines[0]?.cells[1] ?? "";
  const names = new Set<string>();
  return lines
    .slice(/^\p{L}/u.test(first) && !MISSING.test(first) ? 1 : 0)
    .map(({ cells: [name = "", ...cells], at }) => {
      const numbers = cells.map(numberOf);
      const unread = cells.find((_, k) => Number.isNaN(numbers[k]));
      if (!name || !counts.includes(cells.length))
        throw new Error(
          `Line ${at} needs a name and ${counts.join(" or ")} number${counts.at(-1) === 1 ? "" : "s"}.`,
        );
      if (unread) throw new Error(`Line ${at} has “${unread}”, which is not a plain number.`);
      if (names.has(name)) throw new Error(`Line ${at} repeats “${name}”.`);
      names.add(name);
      return [name, ...numbers];
    });
}
