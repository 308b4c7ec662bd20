import { expect, test } from "vitest";
import { followLink } from "./paths";

test("links are relative to the page", () => {
  expect(followLink("methods/cox", "../api.md#tasks")).toEqual({ path: "api", hash: "tasks" });
  expect(followLink("methods/cox", "#ties")).toEqual({ path: "methods/cox", hash: "ties" });
  expect(followLink("api", "screenshot.png")?.path).toBe("screenshot.png");
});

test("the repository's other files are not in the manual", () => {
  expect(followLink("api", "../README.md")).toBeUndefined();
});
