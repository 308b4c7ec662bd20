import { notifications } from "@mantine/notifications";
import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { ApiError, hasStatus } from "./errors";

declare module "@tanstack/react-query" {
  interface Register {
    mutationMeta: {
      /** The form shows the error itself, so no notification does. */
      showsError?: boolean;
      /** It stores nothing, so nothing on the page goes stale. */
      readOnly?: boolean;
    };
  }
}

/** Fires "expired" when the service no longer knows the session. */
export const session = new EventTarget();

function noticeExpiry(error: Error) {
  if (hasStatus(error, 401)) session.dispatchEvent(new Event("expired"));
}

const isPassing = (error: Error) => error instanceof ApiError && [0, 502, 503, 504].includes(error.status);

export const queryClient = new QueryClient({
  defaultOptions: {
    // The service is often on this very machine, so being offline means nothing.
    queries: { networkMode: "always", retry: (count, error) => count < 3 && isPassing(error) },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({ onError: noticeExpiry }),
  mutationCache: new MutationCache({
    onSuccess: (_data, _variables, _context, { meta }) => {
      if (!meta?.readOnly) refresh();
    },
    onError: (error, _variables, _context, { meta }) => {
      noticeExpiry(error);
      if (!meta?.showsError) notifications.show({ color: "red", message: error.message, autoClose: 10_000 });
    },
  }),
});

/** Fetches again all that is in view, except what never changes. */
export function refresh() {
  // A query's first fetch is never restarted, though its answer may date from before the change.
  for (const { queryKey, promise, state } of queryClient
    .getQueryCache()
    .findAll({ fetchStatus: "fetching" })) {
    const again = () => queryClient.invalidateQueries({ queryKey, exact: true });
    if (state.data === undefined) promise?.then(again, again);
  }
  void queryClient.invalidateQueries();
}

/** The options of a query whose answer never changes. */
export const FIXED = { staleTime: "static" } as const;
