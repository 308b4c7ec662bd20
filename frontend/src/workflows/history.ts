/** Undo and redo. Mantine's useStateHistory can neither merge steps nor apply a change to the latest value. */

const MOST_STEPS = 200;
const PAUSE_MS = 1000;

export interface History<Value> {
  past: Value[];
  present: Value;
  future: Value[];
  last?: Stroke;
}

/** Edits of one subject without a pause between them, such as the letters of a word, are one step. */
interface Stroke {
  subject?: string;
  at: number;
}

export const begun = <Value>(present: Value): History<Value> => ({ past: [], present, future: [] });

export function edited<Value>({ past, present, last }: History<Value>, next: Value, stroke: Stroke) {
  const continues = stroke.subject && stroke.subject === last?.subject && stroke.at - last.at < PAUSE_MS;
  const earlier = continues ? past : [...past, present].slice(-MOST_STEPS);
  return { past: earlier, present: next, future: [], last: stroke };
}

/** One step back (-1) or forward (1), if there is one. */
export function stepped<Value>({ past, present, future }: History<Value>, by: -1 | 1): History<Value> {
  const all = [...past, present, ...future];
  const k = past.length + by in all ? past.length + by : past.length;
  return { past: all.slice(0, k), present: all[k] as Value, future: all.slice(k + 1) };
}
