import { QueryObserver } from "@tanstack/react-query";
import { expect, test, vi } from "vitest";
import { queryClient, refresh } from "./queryClient";

test("a change made during a query's first fetch still reaches the page", async () => {
  let stored = "before";
  const observer = new QueryObserver(queryClient, { queryKey: ["thing"], queryFn: async () => stored });
  const unsubscribe = observer.subscribe(() => {});
  stored = "after";
  refresh();
  await vi.waitFor(() => expect(observer.getCurrentResult().data).toBe("after"));
  unsubscribe();
});
