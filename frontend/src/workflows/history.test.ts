import { expect, test } from "vitest";
import { begun, edited, type History, stepped } from "./history";

const after = (...edits: [value: string, at: number, subject?: string][]) =>
  edits.reduce<History<string>>(
    (old, [value, at, subject]) => edited(old, value, { subject, at }),
    begun(""),
  );

test("typing is one step, which a pause or another subject ends", () => {
  const history = after(["a", 0, "name"], ["ab", 900, "name"], ["abc", 2000, "name"], ["x", 2001, "folds"]);
  expect(history.past).toEqual(["", "ab", "abc"]);
});

test("edits without a subject never merge", () => {
  expect(after(["a", 0], ["b", 1]).past).toEqual(["", "a"]);
});

test("undo and redo stop at the ends", () => {
  const undone = stepped(stepped(after(["a", 0]), -1), -1);
  expect(undone).toEqual({ past: [], present: "", future: ["a"] });
  expect(stepped(stepped(undone, 1), 1)).toEqual({ past: [""], present: "a", future: [] });
});

test("an edit after an undo is a step of its own, and ends what could be redone", () => {
  const undone = stepped(after(["a", 0], ["b", 1, "name"]), -1);
  expect(edited(undone, "c", { subject: "name", at: 2 })).toMatchObject({ past: ["", "a"], future: [] });
});
