import { expect, test } from "vitest";
import { ApiError } from "@/api/errors";
import { placeErrors } from "./errors";
import { type Field, readSchema, type Schema } from "./schema";
import { blank, cleared, withValue } from "./values";

const variable: Schema = { type: "string", "x-picker": "variable" };
const NULL = { type: "null" };

const form = readSchema({
  $defs: {
    Ridge: { title: "Ridge", properties: { name: { const: "ridge" } } },
    Boosting: { title: "Boosting", properties: { name: { const: "boosting" }, steps: { type: "integer" } } },
    Validation: { title: "Validation", properties: { folds: { type: "integer", default: 10 } } },
  },
  properties: {
    group: { anyOf: [variable, { type: "array", items: variable }, NULL], default: null },
    learners: {
      items: {
        oneOf: [{ $ref: "#/$defs/Ridge" }, { $ref: "#/$defs/Boosting" }],
        discriminator: { propertyName: "name" },
      },
    },
    validation: {
      anyOf: [{ $ref: "#/$defs/Validation" }, NULL],
      default: { folds: 10 },
      title: "Cross-validation",
    },
    at: { enum: ["median", "given_values"], default: "median", "x-labels": { median: "The median" } },
    cuts: { items: { type: "number" }, "x-when": { at: ["given_values"] } },
  },
});
const { group, learners, validation, at } = form.properties as Record<string, Field> &
  Record<"group" | "validation", Field>;

test("each shape gets its kind, and the field's own title wins over its type's", () => {
  expect(group).toMatchObject({ kind: "list", nullable: true, item: { picker: "variable" } });
  expect(learners).toMatchObject({ item: { kind: "union", members: { boosting: { label: "Boosting" } } } });
  expect(validation).toMatchObject({ kind: "object", nullable: true, label: "Cross-validation" });
  expect(at).toMatchObject({ choices: [{ label: "The median" }, { label: "Given values" }] });
});

test("switching off what is on by default sends null, since leaving it out would switch it on", () => {
  expect(cleared(validation)).toBeNull();
  expect(cleared(group)).toBeUndefined();
  expect(blank(validation)).toEqual({ folds: 10 });
});

test("a field that a change hides is not sent", () => {
  expect(withValue(form, { at: "given_values", cuts: [3] }, "at", "median")).toEqual({ at: "median" });
});

test("a switch that is off hides what depends on it, though false is a value", () => {
  const logs = readSchema({
    properties: { log: { type: "boolean" }, floor: { type: "number", "x-when": { log: true } } },
  });
  expect(withValue(logs, { log: true, floor: 5 }, "log", false)).toEqual({ log: false });
});

test("a field can stand in for a sibling that is not set", () => {
  const either = readSchema({
    properties: { model: { type: "string" }, genes: { type: "integer", "x-when": { model: false } } },
  });
  expect(withValue(either, {}, "genes", 5)).toEqual({ genes: 5 });
  expect(withValue(either, { genes: 5 }, "model", "saved")).toEqual({ model: "saved" });
});

test("every fault lands on a control that is drawn", () => {
  const faults = [
    { path: ["params", "learners", 1, "steps"], message: "Input should be greater than 0" },
    { path: ["params", "group", 2], message: "Field required" },
    { path: ["params", "cuts"], message: "give a value" },
  ];
  const values = { learners: [{ name: "ridge" }, { name: "boosting", steps: 0 }] };
  expect(placeErrors(form, values, new ApiError(422, "", faults), ["params"])).toEqual({
    "learners/1/steps": "This should be greater than 0.",
    group: "This is needed.",
    "": "Give a value.",
  });
});
